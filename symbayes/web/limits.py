"""How much one visitor may ask of the site."""

from collections.abc import Hashable
from threading import Lock

MAX_BODY = 64 * 1024  # bytes, and as many for the request's headers
BURST = 120  # requests at once
RATE = 10  # requests a second after that
SLICE = 0.01  # a request counts once more for each such stretch of processor time, in seconds
MOST_VISITORS = 20_000
MAX_UPLOAD = 32 * 2**20  # bytes in a request that may hold files
MAX_FILE = 10 * 2**20  # bytes in one photo or PDF
MAX_FILES = 4  # for one part
MAX_STORED = 300 * 2**20  # bytes of one student's uploads in a term
MAX_SOURCE = 100_000  # characters in an exercise or a model that is typed into the site


class Limiter:
    """A limit on rate. It holds, for each visitor, the time until which their allowance is spent."""

    def __init__(self) -> None:
        self._spent: dict[Hashable, float] = {}
        self._lock = Lock()

    def wait(self, visitor: Hashable, now: float) -> float:
        """Count one request and return 0; or, if there is no room for it, return the seconds until there is."""
        with self._lock:
            spent = max(self._spent.get(visitor, now), now) + 1 / RATE
            if (wait := spent - now - BURST / RATE) > 1e-6:
                return wait
            self._spent.pop(visitor, None)
            self._spent[visitor] = spent
            if len(self._spent) > MOST_VISITORS:
                del self._spent[next(iter(self._spent))]
            return 0

    def charge(self, visitor: Hashable, seconds: float) -> None:
        with self._lock:
            if visitor in self._spent:
                self._spent[visitor] += seconds // SLICE / RATE
