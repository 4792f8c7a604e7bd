"""``at(f, point)`` in an author's formula, where f names steps that belong to the model's own observation.

Such a step is a number and no function of the features. So the model is derived and checked again with the point as
its observation, and the steps that change are written on the board under new names.
"""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from symbayes.derivation.board import Board
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.renaming import renamed
from symbayes.derivation.steps import Derivation, Step
from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.latex import latex
from symbayes.formula.operations import entries_of
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Call, Expr, Group, Name, is_call, names, rebuild, substitute, vector, walk
from symbayes.models.values import is_feature
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive
from symbayes.wording import phrase

ModelData = Mapping[str, Any] | list[Mapping[str, Any]]
_FUNCTIONS = ("expression", "boundary", "region", "discriminants", "statistic")


class OtherObservations:
    """The steps of a model at other observations. ``own`` holds the formulas of the author's steps so far."""

    def __init__(self, board: Board, model: ModelData, own: Mapping[str, Expr]) -> None:
        self.board, self.model, self.own = board, model, own
        self.count = 0

    def resolved(self, tree: Expr) -> Expr:
        """Return the formula, with each ``at`` naming the steps of its own point."""
        tree = rebuild(tree, self.resolved)
        if not (is_call(tree, "at") and len(tree.args) == 2):
            return tree
        if "x_k" in names(substitute(tree.args[0], self.board.results)):  # Its point is a list of samples.
            return tree
        point, features = tree.args[1], self.board.features
        entries = entries_of(self.board.work(point))
        if len(entries) != len(features):
            raise InputError(phrase("models.at-size", found=len(entries), size=len(features)))
        formula = self._spelt_out(tree.args[0])
        steps = [name for name in sorted(names(formula)) if name in self.board]
        models = [self.model] if isinstance(self.model, Mapping) else self.model
        if not any("at" in model for model in models) or all(self._varies(name) for name in steps):
            return tree
        moved = self._move(steps, point, entries)
        if names(formula).isdisjoint(moved):
            return tree
        formula = substitute(formula, {old: Name(new) for old, new in moved.items()})
        return Call("at", (formula, point)) if any(map(self._varies, names(formula))) else formula

    def _varies(self, name: str) -> bool:
        return not names(self.board.results.get(name, Name(name))).isdisjoint(self.board.features)

    def _spelt_out(self, formula: Expr) -> Expr:
        """Return the formula with the author's own steps replaced by their formulas."""
        return substitute(formula, {name: self._spelt_out(self.own[name]) for name in names(formula) & self.own.keys()})

    def _derived_at(self, entries: list[Expr], wanted: list[str]) -> Derivation:
        at = [plain(entry) for entry in entries] if len(entries) > 1 else plain(entries[0])
        if isinstance(self.model, Mapping):
            return derive(read_model({**self.model, "at": at}), wanted)
        return derive(read_model([{**model, "at": at} if "at" in model else model for model in self.model]), wanted)

    def _move(self, steps: list[str], point: Expr, entries: list[Expr]) -> dict[str, str]:
        """Write what these steps are at the point, and return the new name of each step that changes."""
        wanted = [name for name in steps if "_at_p" not in name]
        there = self._derived_at(entries, wanted)
        for name in wanted:
            if name not in there:
                raise unknown("course.no-step", name, list(there.named))
        there = excerpt(there, wanted)
        self.count += 1
        moved: dict[str, str] = {}
        for step in there.steps:
            here = self.board.steps.get(step.name)
            same = here and (here.formula, here.result) == (step.formula, step.result)
            if (
                not same
                or _is_observation(step.name)
                or not moved.keys().isdisjoint({*step.formula.names, *step.after})
            ):
                moved[step.name] = f"{step.name}_at_p{self.count}"
        place = latex(Group("()", tuple(entries)) if len(entries) > 1 else entries[0])
        observation = Formula(vector(point.items) if isinstance(point, Group) else point)
        there, old = renamed(there, moved), {new: name for name, new in moved.items()}
        for step in there.steps:
            if step.name in old:
                label = rf"\left.{step.label}\right|_{{{place}}}"
                change = {"formula": observation} if _is_observation(old[step.name]) else {"label": label}
                self.board.copy(replace(step, section=self.board.section, boxed=False, **change))
        self.board.mistakes += [slip for slip in there.mistakes if not old.keys().isdisjoint(slip.formulas)]
        self.board.assumptions += [rule for rule in there.assumptions if rule not in self.board.assumptions]
        return moved


def require_functions(tree: Expr, steps: Mapping[str, Step]) -> None:
    """Refuse an ``at`` that would leave its formula as it is, or leave part of it at the model's own observation."""
    for node in walk(tree):
        if is_call(node, "at") and node.args:
            named = [steps[name] for name in sorted(names(node.args[0])) if name in steps]
            functions = [step for step in named if step.kind in _FUNCTIONS or any(map(is_feature, step.result.names))]
            constant = not functions and not any(map(is_feature, names(node.args[0])))
            for step in named:
                if constant or _rests_on_observation(step, steps):
                    raise InputError(phrase("course.at-no-function", step=step.name))


def _is_observation(name: str) -> bool:
    return name.endswith("observation")


def _rests_on_observation(step: Step, steps: Mapping[str, Step]) -> bool:
    reached = [step.name]
    for name in reached:
        reached += [other for other in steps[name].formula.names if other in steps and other not in reached]
    return any(map(_is_observation, reached))
