"""A model that is given from Python, as the plain data that a TOML file would give."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

import msgspec

from symbayes.errors import InputError
from symbayes.wording import phrase


def as_builtins(data: Mapping[str, Any]) -> Any:
    try:
        loose = msgspec.to_builtins(dict(data), enc_hook=_builtin, str_keys=True, builtin_types=(date, time, datetime))
        repr(loose)  # Python refuses to print a whole number of thousands of digits, and so would our messages.
    except TypeError:
        raise InputError(phrase("models.key-not-text")) from None
    except ValueError:
        raise InputError(phrase("models.long-number")) from None
    return loose


def _builtin(value: Any) -> Any:
    """Convert what else a Python caller may pass, such as arrays, data frames and fractions."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "__array__"):
        return value.__array__().tolist()
    return list(value) if isinstance(value, Sequence) else str(value)
