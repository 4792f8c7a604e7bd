"""Marking one answer: read it, then compare it with the key by value."""

from symbayes.marking.checking import check
from symbayes.marking.comparing import compare
from symbayes.marking.effort import TOO_INVOLVED
from symbayes.marking.pinning import value
from symbayes.marking.precision import rounding_interval
from symbayes.marking.reading import read
from symbayes.marking.records import Answer, Invalid, Outcome, Question, Verdict

__all__ = [
    "TOO_INVOLVED",
    "Answer",
    "Invalid",
    "Outcome",
    "Question",
    "Verdict",
    "check",
    "compare",
    "read",
    "rounding_interval",
    "value",
]
