"""A model that is given from Python, as the plain data that a TOML file would give."""

from collections.abc import Mapping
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
    """Convert what else a Python caller may pass, such as NumPy arrays and fractions."""
    return value.tolist() if hasattr(value, "tolist") else dict(value) if isinstance(value, Mapping) else str(value)
