"""The samples on which a linear discriminant is trained: reading them, and whether weights can separate them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.linalg import orth
from scipy.optimize import linprog

from symbayes.derivation.checking import Floats, at, floats, rows_of
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import COMPOUND, Expr, Matrix, Name, substitute, vector
from symbayes.models.classes import read_classes
from symbayes.models.features import with_features
from symbayes.models.keys import ObservedKeys, Value, Vector
from symbayes.models.model import ClassModel
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values, require_sample_count
from symbayes.wording import Phrase, phrase

MAX_FEATURES, MAX_CLASSES = 12, 6
# Within these sizes, sums of products of features keep enough digits in doubles to be checked.
MAX_VALUE = 1e9


class TrainingKeys(ObservedKeys, kw_only=True):
    mapping: Vector | None = None


class Training(ClassModel, frozen=True, kw_only=True):
    samples: Matrix  # of all the classes in turn, a row to a sample
    labels: tuple[int, ...]  # each sample's class; empty in a regression
    mapping: Matrix | None = None  # the functions of x in which the discriminant is linear, if not x itself
    bias: bool = True

    @property
    def count(self) -> int:
        return len(self.samples.rows)

    @property
    def size(self) -> int:
        """Return the number of weights in one discriminant."""
        return (len(self.mapping.rows) if self.mapping else self.dimension) + self.bias

    @property
    def multiclass(self) -> bool:
        return len(self.classes) > 2

    @property
    def signs(self) -> list[int]:
        """Return the factor of each sample, which is −1 in the second of two classes."""
        return [-1 if label == 2 else 1 for label in self.labels] if len(self.classes) == 2 else [1] * self.count

    def mapped(self, points: Floats) -> Floats:
        """Return φ(x) for each row."""
        return np.column_stack([at(f, self, points) for f in self.mapping.entries]) if self.mapping else points

    def augmented(self, points: Floats) -> Floats:
        return np.column_stack([self.mapped(points), np.ones((len(points), int(self.bias)))])

    def design(self) -> Floats:
        """Return the matrix Y, whose rows are the samples, augmented and multiplied by their signs."""
        return np.asarray(self.augmented(rows_of(self.samples)) * np.array(self.signs)[:, None])


def read_training(rule: str, keys: TrainingKeys, values: Values, limit: int, most: int = MAX_CLASSES) -> Training:
    """Read a training set of at most ``limit`` samples in all, and ``most`` classes."""
    require_sample_count(sum(len(raw.samples or ()) for raw in keys.classes), "class", limit)
    for i, raw in enumerate(keys.classes, 1):
        if raw.prior is not None or raw.count is not None:
            raise InputError(phrase("training.no-priors", rule=rule), f"class[{i}]")
    classes, size = read_classes(keys.classes, rule, ("samples",), values, most=most, mixable=())
    rows = [(i, row) for i, own in enumerate(classes, 1) for row in as_matrix(own.params["samples"]).rows]
    labels, samples = zip(*rows, strict=True)
    model = Training(rule=rule, classes=classes, dimension=size, samples=Matrix(samples), labels=labels)
    return with_mapping(model, keys, values)


def with_mapping(model: Training, keys: TrainingKeys, values: Values) -> Training:
    """Read the mapping and the observation, and hold the features to their limits."""
    if (found := max(model.dimension, len(keys.mapping or ()))) > MAX_FEATURES:
        raise InputError(phrase("models.many-features", found=found, limit=MAX_FEATURES))
    places = (f"mapping[{n}]" for n in range(1, MAX_FEATURES + 1))
    formulas = [
        (place, _function(text, values, place)) for text, place in zip(keys.mapping or (), places, strict=False)
    ]
    model = with_features(model, keys.at, values, formulas)
    require_numbers(values, "models.only-numbers", model.rule)
    if formulas:
        single = {"x1": Name("x")} if model.dimension == 1 else {}
        model = replace(model, mapping=vector(substitute(tree, single) for _, tree in formulas))
    points = np.vstack([rows_of(model.samples), *([floats(model.at)] if isinstance(model.at, Expr) else [])])
    with np.errstate(all="ignore"):
        sizes = abs(model.mapped(points))
    if not np.isfinite(sizes).all():
        raise InputError(phrase("training.mapping-undefined"), "mapping")
    if ((sizes > MAX_VALUE) | ((sizes.max(axis=0) < 1 / MAX_VALUE) & (sizes > 0))).any():
        raise InputError(phrase("training.scale", limit=f"{MAX_VALUE:.0e}"))
    return model


def _function(text: Value, values: Values, place: str) -> Expr:
    tree = values.formula(text, place)
    if isinstance(tree, COMPOUND):
        raise InputError(phrase("models.not-a-number", value=text), place)
    return tree


def read_entries(given: Value | Sequence[Value], size: int, values: Values, place: str, code: str) -> Matrix:
    """Read a vector of this size, for which one number may stand. ``code`` is the wording for another size."""
    found = values.vector(given, place)
    if isinstance(given, Value):
        return vector(found.entries * size)
    if len(given) != size:
        raise InputError(phrase(code, found=len(given), size=size), place)
    return found


def overlap(model: Training) -> Phrase | None:
    """Say why no weights classify every sample correctly, or return None if some do.

    By Gordan's theorem, either some a has Ya > 0, or a mixture of the rows of Y is zero. With more than two classes, Y
    is Kesler's construction, which has a row for each sample and each other class.
    """
    rows, owners = model.design(), np.arange(1, model.count + 1)
    if model.multiclass:
        unit = np.eye(len(model.classes))
        pairs = [(k, unit[i - 1] - unit[j - 1]) for k, i in enumerate(model.labels) for j in model.numbers if j != i]
        rows, owners = np.array([np.kron(signs, rows[k]) for k, signs in pairs]), owners[[k for k, _ in pairs]]
    # An orthonormal basis of the columns asks the same question, whatever the features' units and offsets.
    basis = orth(rows / np.maximum(abs(rows).max(axis=0), 1e-300))
    equations = np.vstack([basis.T, np.ones(len(rows))])
    found = linprog(np.zeros(len(rows)), A_eq=equations, b_eq=np.eye(len(equations))[-1])
    if not found.success:
        return None
    culprits = ", ".join(map(str, np.unique(owners[found.x > 1e-9])))
    return phrase("training.not-separable" if model.bias else "training.not-through-origin", samples=culprits)
