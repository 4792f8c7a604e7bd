"""The keys and the record of principal component analysis."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from symbayes.derivation.checking import rows_of
from symbayes.errors import InputError
from symbayes.formula.choices import order
from symbayes.formula.tree import Matrix, names
from symbayes.models.families import require_covariance
from symbayes.models.keys import ModelKeys, Points, Rows, Vector
from symbayes.models.model import Model
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.subjects.common.samples import read_samples
from symbayes.wording import phrase

MAX_SAMPLES, MAX_FEATURES = 200, 12
UNKNOWN = "lambda"
# The correlation matrix is E[xxᵀ], as in the K-L transform. Standardized features give correlation coefficients.
Source = Literal["covariance", "correlation", "standardized"]


class PCAKeys(ModelKeys, kw_only=True):
    samples: Points | None = None
    cov: Rows | None = None
    mean: Vector | None = None
    divisor: Literal["n", "n-1"] | None = None
    matrix: Source = "covariance"
    keep: Annotated[int, Meta(ge=1)] = 1
    whiten: bool = False
    at: Vector | None = None


KEYS = {"pca": PCAKeys}


class PCA(Model, frozen=True, kw_only=True):
    size: int
    samples: Matrix | None
    cov: Matrix | None
    mean: Matrix | None
    lost: int  # the divisor is the number of samples less this
    matrix: Source
    keep: int
    whiten: bool
    at: Matrix | None

    @property
    def features(self) -> tuple[str, ...]:
        """The only unknown in any formula is that of the characteristic equation."""
        return (UNKNOWN,)

    @property
    def has_mean(self) -> bool:
        return bool(self.samples or self.mean)


def read(rule: str, keys: PCAKeys, values: Values) -> PCA:
    if (keys.samples is None) == (keys.cov is None):
        raise InputError(phrase("pca.samples-or-cov"), "samples")
    samples = read_samples(keys.samples, values, "samples", MAX_SAMPLES) if keys.samples else None
    cov = values.rows(keys.cov, "cov") if keys.cov else None
    size, place = next(given.shape[1] for given in (samples, cov) if given), "samples" if samples else "cov"
    if not 2 <= size <= MAX_FEATURES:
        raise InputError(phrase("pca.features", found=size, limit=MAX_FEATURES), place)
    if samples and len(samples.rows) < 2:
        raise InputError(phrase("pca.few-samples"), place)
    if samples and keys.mean:
        raise InputError(phrase("pca.only-with", other="cov"), "mean")
    if cov and keys.divisor:
        raise InputError(phrase("pca.only-with", other="samples"), "divisor")
    if keys.keep > size:
        raise InputError(phrase("pca.keep", size=size), "keep")
    mean, at = _point(keys.mean, size, values, "mean"), _point(keys.at, size, values, "at")
    if samples or size > 2 or UNKNOWN in values.symbols:
        require_numbers(values, "pca.symbols", rule)
    if cov:
        _require_semidefinite(cov, values)
    return PCA(
        rule=rule,
        size=size,
        samples=samples,
        cov=cov,
        mean=mean,
        lost=int(keys.divisor == "n-1"),
        matrix=keys.matrix,
        keep=keys.keep,
        whiten=keys.whiten,
        at=at,
    )


def _point(given: Vector | None, size: int, values: Values, place: str) -> Matrix | None:
    if given and len(given) != size:
        raise InputError(phrase("pca.point-size", found=len(given), size=size), place)
    return values.vector(given, place) if given else None


def _require_semidefinite(cov: Matrix, values: Values) -> None:
    """A singular covariance is allowed: some of its components have no variance."""
    if cov.shape[0] != cov.shape[1]:
        raise InputError(phrase("pca.not-square", rows=cov.shape[0], columns=cov.shape[1]), "cov")
    if names(cov):
        require_covariance(cov, values, "cov")
        return
    for i, row in enumerate(cov.rows):
        for j in range(i):
            if order(row[j], cov.rows[j][i]):
                raise InputError(phrase("models.not-symmetric", i=j + 1, j=i + 1), "cov")
    eigenvalues = np.linalg.eigvalsh(rows_of(cov))
    if eigenvalues[0] < -1e-14 * eigenvalues[-1]:
        raise InputError(phrase("pca.negative-variance"), "cov")
