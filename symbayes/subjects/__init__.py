"""The registry of subjects. A subject is a folder here, and only the one that a model asks for is loaded.

Its ``__init__`` names its ``RULES``, and may say in ``IMPLIED`` which keys stand for a rule that a model leaves out.
Its ``model`` has ``KEYS`` for each rule, and ``read(rule, keys, values)``. Its ``derive`` has ``stages(model)``.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from msgspec.structs import fields, replace

from symbayes.errors import InputError, within
from symbayes.formula.tree import Expr
from symbayes.models.builtins import as_builtins
from symbayes.models.model import AtPoints, ClassModel, Model, Several
from symbayes.models.symbols import with_symbols
from symbayes.models.values import Values
from symbayes.schemas import convert
from symbayes.wording import Phrase, entries, phrase

MAX_POINTS = 12


@cache
def subjects() -> dict[str, ModuleType]:
    """Return the package of each rule's subject."""
    packages = (import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__) if found.ispkg)
    return {rule: package for package in packages for rule in getattr(package, "RULES", ())}


def module_of(rule: str, name: str) -> ModuleType:
    return import_module(f"{subjects()[rule].__name__}.{name}")


def title_of(rule: str) -> Phrase:
    """Return the rule's title, from the common wording or else from the subject's own."""
    area = subjects()[rule].__name__.rpartition(".")[2]
    return Phrase(f"{'common' if rule in entries('common') else area}.{rule}")


def read_model(data: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> Model:
    """Read a model from its file's data, or raise one clear error. An exercise may give a list of named models."""
    try:
        return _one(data) if isinstance(data, Mapping) else _several(data)
    except RecursionError:
        raise InputError(phrase("models.too-nested")) from None


def _one(data: Mapping[str, Any]) -> Model:
    given = {key: value for key, value in as_builtins(data).items() if value is not None}
    rule = rule_of(given)
    if not isinstance(rule, str) or rule not in subjects():
        raise InputError(phrase("files.one-of", name=rule, choices=", ".join(subjects())), "rule")
    if "points" in given and "at" in _keys_of(rule):
        return _at_points(given.pop("points"), given)
    _require_keys(rule, given)
    subject, values = module_of(rule, "model"), Values()
    keys = convert(given, subject.KEYS[rule])
    model: Model = subject.read(rule, keys, values)
    return with_symbols(model, keys, values)


def _at_points(points: object, data: dict[str, Any]) -> AtPoints:
    if "at" in data or not isinstance(points, list) or not 1 <= len(points) <= MAX_POINTS:
        raise InputError(phrase("models.points", limit=MAX_POINTS), "points")
    models = [_one(data)]
    for k, point in enumerate(points, 1):
        with within(f"points[{k}]"):
            models.append(_one(data | {"at": point}))
            if models[0].dimension not in (0, models[-1].dimension):
                raise InputError(phrase("models.at-size", found=models[-1].dimension, size=models[0].dimension))
    seen = tuple(model.at for model in models if isinstance(model, ClassModel) and isinstance(model.at, Expr))
    models = [replace(model, observations=seen) if isinstance(model, ClassModel) else model for model in models]
    return AtPoints(unobserved=models[0], observed=tuple(models[1:]), **_together(models))


def _several(listed: Sequence[Mapping[str, Any]]) -> Several:
    members: dict[str, Model] = {}
    for n, data in enumerate(listed, 1):
        with within(f"[{n}]"):
            name = data.get("name")
            if not (isinstance(name, str) and name.isascii() and name.isalpha()) or name in members:
                raise InputError(phrase("models.model-name"), "name")
            members[name] = _one({key: value for key, value in data.items() if key != "name"})
    several = Several(members=members, **_together([*members.values()]))
    for member in members.values():
        if member.dimension not in (0, several.dimension) or member.choices != several.choices[: len(member.choices)]:
            raise InputError(phrase("models.models-differ"))
    return several


def _together(models: Sequence[Model]) -> dict[str, Any]:
    """Return the fields of a model that holds all of these."""
    pooled = {
        name: tuple(dict.fromkeys(item for model in models for item in getattr(model, name)))
        for name in ("symbols", "positive", "conditions", "assumptions")
    }
    return {"rule": models[0].rule, "dimension": max(model.dimension for model in models), **pooled}


def rule_of(data: Mapping[str, Any]) -> Any:
    """Return the rule that a model's data names or implies. A named one may be no rule at all."""
    return data["rule"] if "rule" in data else _implied_rule(data)


def _implied_rule(data: Mapping[str, Any]) -> str:
    """Return the rule that a model's keys imply.

    A key of the model decides first, then a key of a class (``class.KEY``), then the default (an empty key).

    Of the rules so implied, the first that takes all the model's keys is chosen.
    """
    implied = {key: rule for package in subjects().values() for key, rule in getattr(package, "IMPLIED", {}).items()}
    classes = data["class"] if isinstance(data.get("class"), list) else []
    inner = {f"class.{key}" for raw in classes if isinstance(raw, dict) for key in raw}
    rules: list[str] = [rule for keys in (data, inner, [""]) for key, rule in implied.items() if key in keys]
    return next((rule for rule in rules if data.keys() <= {"points", *_keys_of(rule)}), rules[0])


@cache
def _keys_of(rule: str) -> dict[str, bool]:
    """Return the keys that a rule takes, and whether it needs each."""
    return {field.encode_name: field.required for field in fields(module_of(rule, "model").KEYS[rule])}


def _require_keys(rule: str, data: Mapping[str, Any]) -> None:
    strange = [key for key in data if key not in _keys_of(rule)]
    for key in strange:
        if others := [other for other in subjects() if key in _keys_of(other)]:
            raise InputError(phrase("models.key-not-for-rule", rule=rule, others=", ".join(others)), key)
    for key, needed in _keys_of(rule).items():
        if needed and key not in data and not strange:
            raise InputError(phrase("models.key-needed", rule=rule), key)
