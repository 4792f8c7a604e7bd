"""Common measures, square factors and logarithms of rational numbers, at a cost that their size bounds."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from math import gcd, isqrt, lcm

from symbayes.formula.arithmetic import bits

MAX_LOGARITHM_BITS = 64
_PRIMES = [n for n in range(2, 200) if all(n % k for k in range(2, isqrt(n) + 1))]


def common_measure(values: Collection[Fraction]) -> Fraction:
    return Fraction(gcd(*(value.numerator for value in values)), lcm(*(value.denominator for value in values)))


def square_and_rest(n: int) -> tuple[int, int]:
    """a and b with n = a²·b. Only small primes are tried, and then whether what is left of n is a square."""
    root = rest = 1
    for prime in _PRIMES:
        if prime * prime > n:
            break
        while n % prime == 0:
            n //= prime
            root, rest = (root * prime, rest // prime) if rest % prime == 0 else (root, rest * prime)
    return (root * isqrt(n), rest) if isqrt(n) ** 2 == n else (root, rest * n)


def as_power(value: Fraction, primes: Iterable[int]) -> tuple[Fraction, int]:
    """A base and the largest whole exponent, made of these primes, that give the value."""
    times = 1
    for prime in primes:
        while value != 1 and bits(value) < 1000:
            top, bottom = (isqrt(n) if prime == 2 else round(n ** (1 / prime)) for n in value.as_integer_ratio())
            if (top**prime, bottom**prime) != value.as_integer_ratio():
                break
            value, times = Fraction(top, bottom), times * prime
    return value, times


def joined_logarithms(weights: Mapping[Fraction, Fraction]) -> dict[Fraction, Fraction]:
    """Σ weight·ln(base) as one logarithm of a number above 1, unless that is unwieldy: ln 0.8 − ln 0.2 is ln 4."""
    if not weights or (len(weights) == 1 and all(base > 1 and w.denominator == 1 for base, w in weights.items())):
        return dict(weights)
    unit = common_measure(weights.values())
    powers = [(base, weight // unit) for base, weight in weights.items()]
    sizes = [bits(base) for base in weights]
    if sum(size * abs(n) for size, (_, n) in zip(sizes, powers, strict=True)) > 64 * MAX_LOGARITHM_BITS:
        return dict(weights)
    top = bottom = 1
    for base, n in powers:
        above, below = base.as_integer_ratio()[:: 1 if n > 0 else -1]
        top, bottom = top * above ** abs(n), bottom * below ** abs(n)
    if top == bottom:
        return {}
    inside = Fraction(max(top, bottom), min(top, bottom))
    root, times = as_power(inside, [prime for prime in (2, 3, 5) if unit.denominator % prime == 0])
    if (shared := gcd(times, unit.denominator)) > 1:
        inside, unit = root ** (times // shared), unit * shared
    if bits(inside) > max(MAX_LOGARITHM_BITS, *sizes):
        return dict(weights)
    return {inside: unit if top > bottom else -unit}
