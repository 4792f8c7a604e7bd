"""The keys and the record of a Bayes decision."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import asdict, replace

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.tree import ONE, ZERO, Expr, Matrix, Name
from symbayes.models.classes import MAX_CLASSES, read_classes
from symbayes.models.families import CONTINUOUS, DISCRETE
from symbayes.models.features import with_features
from symbayes.models.keys import ObservedKeys, Rows, Value, Vector
from symbayes.models.model import ClassModel, Pattern, with_numbers
from symbayes.models.values import Values
from symbayes.subjects.bayes import naive, normals
from symbayes.subjects.bayes.naive import Naive
from symbayes.subjects.common.cases import FeatureList
from symbayes.wording import phrase


class BayesKeys(ObservedKeys, kw_only=True):
    covariance: Literal["separate", "pooled"] | None = None
    divisor: Literal["n", "n-1"] | None = None
    features: FeatureList | None = None
    smoothing: Value | None = None
    prior_smoothing: Value | None = None


class LeastErrorKeys(BayesKeys, kw_only=True):
    dimension: Literal["d"] | None = None


class RiskKeys(BayesKeys, kw_only=True):
    loss: Rows


class MinimaxKeys(BayesKeys, kw_only=True):
    loss: Rows | None = None
    single_threshold: bool = False


class NeymanPearsonKeys(BayesKeys, kw_only=True):
    alpha: Value
    constrain: int = 1
    single_threshold: bool = False


KEYS = {
    "min-error": LeastErrorKeys,
    "min-risk": RiskKeys,
    "minimax": MinimaxKeys,
    "neyman-pearson": NeymanPearsonKeys,
    "single-normal": BayesKeys,
}
PRIOR_FREE = ("minimax", "neyman-pearson")


class Model(ClassModel, frozen=True, kw_only=True):
    loss: Matrix | None = None
    alpha: Expr | None = None
    constrain: int = 1
    single_threshold: bool = False  # whether the rule is to be the best of those with one threshold
    # An observation with missing features stands here, and not in `at`: the values, and their places from 0.
    observed: Matrix | None = None
    seen: tuple[int, ...] = ()
    naive: Naive | None = None

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        """Return the classes; then any extra rows of the loss, of which a lone one is the reject action."""
        extra = range(len(self.classes) + 1, len(self.loss.rows) + 1 if self.loss else 0)
        en, zh = ("reject", "拒绝") if len(extra) == 1 else ("", "")
        return [*super().choices, *((rf"\alpha_{{{i}}}", en, zh) for i in extra)]

    @property
    def is_observed(self) -> bool:
        return self.at is not None or bool(self.observed or (self.naive and self.naive.case))

    @property
    def least_error(self) -> bool:
        """Return whether the rule takes the class with the largest posterior."""
        return self.rule == "min-error"

    @property
    def least_risk(self) -> bool:
        """Return whether the rule takes the action with the least conditional risk."""
        return self.rule == "min-risk"

    @property
    def equal_risks(self) -> bool:
        """Return whether the rule makes the two classes' risks equal, as minimax does."""
        return self.rule == "minimax"

    @property
    def prior_free(self) -> bool:
        """Return whether the rule sets its threshold by the two errors, and makes no use of the priors."""
        return self.rule in PRIOR_FREE


class GeneralModel(Model, frozen=True, kw_only=True):
    """Normal classes whose means and covariances are symbols. ``dimension`` is the one in which it is checked."""

    @property
    def features(self) -> tuple[str, ...]:
        return ()

    def instance(self, values: dict[str, Expr]) -> tuple[Model, dict[str, Expr]]:
        values = normals.with_matrices(self, values)
        return Model(**asdict(with_numbers(self, values))), values


def for_least_error(model: ClassModel) -> Model:
    """Return the minimum-error decision among the classes of another subject's model."""
    return replace(Model(**{name: getattr(model, name) for name in ClassModel.__struct_fields__}), rule="min-error")


def marginal(model: Model) -> Model:
    """Return the decision on the features that were observed, with the missing ones integrated out."""
    assert model.observed
    at = model.observed if len(model.seen) > 1 else model.observed.entries[0]
    classes = tuple(normals.marginal(pattern, model.seen) for pattern in model.classes)
    return replace(model, classes=classes, dimension=len(model.seen), at=at, observed=None, seen=())


def read(rule: str, keys: BayesKeys, values: Values) -> Model:
    if isinstance(keys, LeastErrorKeys) and keys.dimension:
        for key in ("at", "covariance", "divisor", "features", "smoothing", "prior_smoothing"):
            if getattr(keys, key) is not None:
                raise InputError(phrase("gaussians.not-in-general"), key)
        return GeneralModel(rule=rule, classes=normals.read_general(keys.classes, values), dimension=normals.TRIAL_SIZE)
    if rule == "min-error" and len(keys.classes) == 1 and (keys.classes[0].normal or keys.classes[0].samples):
        rule = "single-normal"
    free = rule in PRIOR_FREE
    families = {"samples", *CONTINUOUS, *DISCRETE, *(() if free else ("", "likelihood"))}
    categorical = None if rule == "single-normal" else _categorical(rule, keys, values)
    for key in () if categorical else ("features", "smoothing", "prior_smoothing"):
        if getattr(keys, key) is not None:
            raise InputError(phrase("discrete.needs-cases"), key)
    if categorical:
        classes, size = categorical[0], len(categorical[1].features)
    elif rule == "single-normal":
        classes, size = read_classes(keys.classes, rule, ("normal", "samples"), values, least=1, most=1)
    elif normals.has_mixtures(keys.classes):
        if free:
            raise InputError(phrase("gaussians.mixture-at-point"), "rule")
        classes, size = normals.read_mixtures(keys.classes, rule, values)
    else:
        classes, size = read_classes(keys.classes, rule, families, values, most=2 if free else MAX_CLASSES)
    divisor = None if categorical and categorical[1].continuous else keys.divisor
    classes = normals.with_estimator(classes, keys.covariance, divisor)
    model = Model(rule=rule, classes=classes, dimension=size)
    if isinstance(keys, RiskKeys | MinimaxKeys):
        model = replace(model, loss=_loss(keys.loss, len(classes), rule, values))
    if isinstance(keys, MinimaxKeys | NeymanPearsonKeys) and keys.single_threshold:
        if model.dimension != 1 or not model.families <= {"samples", *CONTINUOUS}:
            raise InputError(phrase("line.single-needs-line"), "single_threshold")
        model = replace(model, single_threshold=True)
    if isinstance(keys, NeymanPearsonKeys):
        model = replace(model, alpha=_alpha(keys, values), constrain=keys.constrain)
    if "table" in model.families:
        return replace(model, at=_outcome(classes, keys.at))
    missing = isinstance(keys.at, list) and normals.MISSING in keys.at
    if missing and free:
        raise InputError(phrase("gaussians.missing-needs-priors", rule=rule), "at")
    if categorical:
        return replace(model, naive=categorical[1] if keys.at is None else naive.observing(categorical[1], keys.at))
    if missing and isinstance(keys.at, list):
        observed, seen = normals.read_observed(keys.at, model, values)
        return replace(model, observed=observed, seen=seen)
    return with_features(model, keys.at, values)


def _categorical(rule: str, keys: BayesKeys, values: Values) -> tuple[tuple[Pattern, ...], Naive] | None:
    """Read the classes of a naive Bayes model. Return None if the model is of another kind."""
    raws, added = keys.classes, (keys.smoothing, keys.prior_smoothing)
    asked = keys.features is not None or added != (None, None) or any(raw.repeats for raw in raws)
    if any(raw.tables for raw in raws) and added == (None, None):
        found = naive.read_tables(raws, keys.features, rule, values)
    elif any(raw.samples for raw in raws) and (asked or naive.has_categories(raws, keys.at)):
        found = naive.read_learnt(raws, keys.features, added, rule, values)
    else:
        return None
    if rule in PRIOR_FREE and len(raws) > 2:
        raise InputError(phrase("models.two-classes", rule=rule, limit=2, found=len(raws)), "class")
    return found[0], replace(found[1], unbiased=keys.divisor == "n-1")


def _outcome(classes: Sequence[Pattern], at: Value | Vector | None) -> str | None:
    """Return the observed outcome.

    Some table must list every outcome, since a misspelt one would otherwise be a new one.
    """
    fullest = max(classes, key=lambda pattern: len(pattern.params))
    outcomes = list(fullest.params)
    for n, pattern in enumerate(classes, 1):
        for outcome in pattern.params:
            if outcome not in outcomes:
                raise unknown("models.stray-outcome", outcome, outcomes, f"class[{n}].table")
    if at is not None and str(at) not in outcomes:
        raise unknown("models.unknown-outcome", str(at), outcomes, "at")
    return None if at is None else str(at)


def _loss(given: Rows | None, count: int, rule: str, values: Values) -> Matrix | None:
    if given is None:
        return Matrix(((ZERO, ONE), (ONE, ZERO))) if rule == "minimax" else None
    actions, truths = len(given), len(given[0])
    if rule == "minimax" and (actions, truths) != (2, 2):
        raise InputError(phrase("models.minimax-loss", rows=actions, columns=truths), "loss")
    if truths != count or not count <= actions <= 2 * MAX_CLASSES:
        raise InputError(phrase("models.loss-size", rows=actions, columns=truths, count=count), "loss")
    loss = values.rows(given, "loss")
    values.positive |= {node.id for node in loss.entries if isinstance(node, Name)}
    return loss


def _alpha(keys: NeymanPearsonKeys, values: Values) -> Expr:
    if keys.constrain not in (1, 2):
        raise InputError(phrase("models.constrain"), "constrain")
    alpha = values.positive_scalar(keys.alpha, "alpha")
    values.require(alpha, "<", ONE, phrase("models.alpha"), "alpha")
    return alpha
