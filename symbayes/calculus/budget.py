"""A bound on SymPy's work, which may otherwise never end.

The work is counted in function calls and not in seconds, so a busy machine gets the same result as an idle one. The
count is kept by the calling thread's own trace function, which needs no signal and no second process.
"""

import sys
from collections.abc import Callable
from inspect import CO_GENERATOR
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")

CALLS = 1_500_000  # About a second and a half.


class _Spent(BaseException):
    """No ``except Exception`` inside SymPy can catch it."""


def attempt(work: Callable[..., T], *args: Any, calls: int = CALLS) -> T | None:
    """Return the result of ``work(*args)``, or None if SymPy gives up or makes more than so many calls."""
    left = calls

    def count(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal left
        left -= 1
        if left < 0 and _can_stop(frame):
            raise _Spent

    earlier = sys.gettrace()
    sys.settrace(count)
    try:
        return work(*args)
    except _Spent:
        return None
    except Exception as error:
        if _is_ours(error):
            raise
        return None
    finally:
        sys.settrace(earlier)


def _can_stop(frame: FrameType) -> bool:
    """Python ignores an exception in a generator that is being closed, and one in an import leaves it half done."""
    if frame.f_code.co_flags & CO_GENERATOR or not _in_library(frame):
        return False
    caller: FrameType | None = frame
    while caller and caller.f_code is not attempt.__code__:
        if caller.f_code.co_name in ("<module>", "__del__"):
            return False
        caller = caller.f_back
    return True


def _in_library(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("sympy.", "mpmath."))


def _is_ours(error: Exception) -> bool:
    """SymPy gives up with errors of many types. One that did not pass through SymPy is a fault of our own."""
    trace = error.__traceback__
    while trace and not _in_library(trace.tb_frame):
        trace = trace.tb_next
    return trace is None and not isinstance(error, ArithmeticError)
