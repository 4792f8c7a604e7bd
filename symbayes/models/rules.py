"""What each rule takes: which keys, which descriptions of a class, and how many classes."""

from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.models.families import CONTINUOUS, DISCRETE
from symbayes.models.model import Rule
from symbayes.models.schema import ClassKeys, Description, ModelKeys
from symbayes.wording import phrase

MAX_DIMENSION = 64
MAX_CLASSES = 64
MAX_HUFFMAN_CLASSES = 20_000


class _Takes(NamedTuple):
    families: set[str]  # "" for a class with only a name and a prior
    optional: tuple[str, ...] = ("at",)
    needed: tuple[str, ...] = ()
    most_classes: int = MAX_CLASSES

    @property
    def keys(self) -> tuple[str, ...]:
        return *self.optional, *self.needed


_WITH_DENSITIES = {"samples", *CONTINUOUS, *DISCRETE}
_RULES: dict[Rule, _Takes] = {
    "min-error": _Takes({"", "likelihood", *_WITH_DENSITIES}),
    "min-risk": _Takes({"", "likelihood", *_WITH_DENSITIES}, needed=("loss",)),
    "minimax": _Takes(_WITH_DENSITIES, ("at", "loss"), most_classes=2),
    "neyman-pearson": _Takes(_WITH_DENSITIES, ("at", "constrain"), ("alpha",), most_classes=2),
    "linear-machine": _Takes({"discriminant", "prototypes", "normal"}),
    "one-vs-rest": _Takes({"discriminant", ""}),
    "pairwise": _Takes({""}, needed=("pairs",)),
    "nearest-prototype": _Takes({"prototypes"}),
    "huffman": _Takes({""}, (), most_classes=MAX_HUFFMAN_CLASSES),
    "cluster-tree": _Takes({"", "prototypes", "normal", "samples"}, ("linkage", "distance", "distances")),
    "tree": _Takes({"", *CONTINUOUS}, ("at", "node", "tree", "overlap")),
    "cascade": _Takes({""}, ("candidates",), ("stage",), MAX_HUFFMAN_CLASSES),
}
_RULE_KEYS = sorted({key for takes in _RULES.values() for key in takes.keys})


def read_rule(keys: ModelKeys) -> Rule:
    """The rule that is named, or else the one that the other keys point to."""
    implied: list[tuple[object, Rule]] = [
        (keys.loss, "min-risk"),
        (keys.alpha is not None, "neyman-pearson"),
        (keys.pairs, "pairwise"),
        (keys.node or keys.tree, "tree"),
        (keys.stage, "cascade"),
        (keys.linkage or keys.distances, "cluster-tree"),
        (any(raw.discriminant is not None for raw in keys.classes), "linear-machine"),
        (any(raw.prototypes for raw in keys.classes), "nearest-prototype"),
    ]
    rule = keys.rule or next((rule for given, rule in implied if given), "min-error")
    takes, found = _RULES[rule], len(keys.classes)
    for key in _RULE_KEYS:
        given = getattr(keys, key) is not None
        if key in takes.needed and not given:
            raise InputError(phrase("models.key-needed", rule=rule), key)
        if given and key not in takes.keys:
            others = ", ".join(other for other in _RULES if key in _RULES[other].keys)
            raise InputError(phrase("models.key-not-for-rule", rule=rule, others=others), key)
    if not found and rule != "cascade":
        raise InputError(phrase("models.no-classes"), "class")
    if found and not 2 <= found <= takes.most_classes:
        code = "models.two-classes" if takes.most_classes == 2 else "models.class-count"
        raise InputError(phrase(code, rule=rule, limit=takes.most_classes, found=found), "class")
    return rule


def read_family(raw: ClassKeys, n: int, rule: Rule) -> str:
    """The key that describes class n. Sizes are held to their limit here, before any value is read."""
    given = [key for key in Description.__struct_fields__ if getattr(raw, key) is not None]
    if len(given) > 1:
        raise InputError(phrase("models.two-families", first=given[0], second=given[1]), f"class[{n}]")
    family = given[0] if given else ""
    if family not in _RULES[rule].families:
        allowed = ", ".join(sorted(_RULES[rule].families - {""}))
        code = "models.family-needed" if not family else "models.family-for-rule" if allowed else "models.no-family"
        raise InputError(phrase(code, rule=rule, allowed=allowed), f"class[{n}].{family}".rstrip("."))
    for point in (
        raw.normal and raw.normal.mean,
        raw.bernoulli and raw.bernoulli.p,
        *(raw.samples or raw.prototypes or ()),
    ):
        if isinstance(point, list):
            require_dimension(len(point), f"class[{n}].{family}")
    return family


def require_dimension(size: int, place: str) -> None:
    if size > MAX_DIMENSION:
        raise InputError(phrase("models.many-features", found=size, limit=MAX_DIMENSION), place)
