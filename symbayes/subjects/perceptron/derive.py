"""The perceptron's rounds. A round looks at every sample once: one at a time, or all together in the batch rule."""

from functools import cache
from itertools import islice
from typing import Any

import sympy

from symbayes.calculus import matrices
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.rounds import Rounds, in_round
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table, result_of
from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import best, order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.plain import plain
from symbayes.formula.tree import ONE, TIE, ZERO, Name, number, sum_of, vector
from symbayes.subjects.common.derive.training import A, Y, draw_classifier, write_augmented, write_classifier
from symbayes.subjects.common.notation import filled, omega, vector_text
from symbayes.subjects.common.samples import SHOWN_SAMPLES
from symbayes.subjects.common.training import overlap
from symbayes.subjects.perceptron.check import check
from symbayes.subjects.perceptron.model import Perceptron
from symbayes.wording import Phrase, maths, phrase

SHOWN_VISITS = 36
# A student who has slipped may need more rounds than the key. So many more are kept, unprinted, for follow-through.
SPARE_ROUNDS = 8


def stages(model: Perceptron) -> list[Stage]:
    return [Stage(_derive, check)]


@cache
def corrected(sample: str) -> str:
    """Return one step down the gradient of the criterion −aᵀy, for a misclassified sample or a sum of them."""
    a, y = matrices.column("weights"), matrices.column("y")
    step = -sympy.Symbol("rate") * matrices.gradient(-matrices.scalar(a.T * y), a)
    return f"weights + {plain(filled(matrices.formula(step), y=sample))}"


def _derive(board: Board, model: Perceptron) -> None:
    cause = overlap(model)
    if cause and not model.iterations:
        raise InputError(phrase("training.never-stops", cause=cause), "class")
    samples = write_augmented(board, model, hidden=model.count > SHOWN_SAMPLES)
    if model.batch:
        board.add("design", r"\mathbf{Y}", f"rows({', '.join(samples)})", written=RESULT)
    board.section = phrase("perceptron.corrections")
    training = _Training(board, model)
    training.run(cause)
    write_classifier(board, model)
    if training.tied:
        board.amend(list(board.steps)[list(board.steps).index("weights") :], tied=True)
    draw_classifier(board, model, "training.figure")


class _Training:
    """Writes the rounds. ``counts`` holds how often each sample has been corrected for so far."""

    def __init__(self, board: Board, model: Perceptron) -> None:
        self.board, self.model, self.tied = board, model, False
        self.letter = r"\mathbf{A}" if model.multiclass else A
        self.bound = "0" if model.margin == ZERO else "margin"
        self.on_boundary = False  # whether a product has been exactly at the bound
        start = model.start if len(model.start.entries) > 1 else model.start.entries[0]
        reason = phrase("perceptron.start") if model.batch else self._rule()
        board.given("start", f"{self.letter}^{{(0)}}", start, reason=reason)
        board.given("rate", r"\eta", model.rate)
        if model.margin != ZERO:
            board.given("margin", "b", model.margin)
        if model.rate != ONE:
            board.mistake("training.rate-left-out", {"rate": "1"})
        shown = 4 if model.batch else SHOWN_VISITS // model.count
        self.spare = 0 if model.iterations or model.count > SHOWN_SAMPLES else SPARE_ROUNDS
        self.rounds = Rounds(board, {"weights": "start"}, model.limit + self.spare + 1, shown)

    def _rule(self) -> Phrase:
        model = self.model
        code = "batch" if model.batch else "largest" if model.largest_only else "all" if model.multiclass else "single"
        margin = model.margin != ZERO
        return phrase(f"perceptron.rule-{code}", bound="b" if margin else "0", plus=" + b" * margin)

    def run(self, cause: Phrase | None) -> None:
        model, rounds, one_round = self.model, self.rounds, self._batch if self.model.batch else self._singly
        for k in rounds:
            if k > model.limit:
                raise InputError(phrase("training.many-rounds", limit=model.limit))
            settled = not one_round()
            self.board.amend(rounds.latest.values(), tied=self.tied)
            if k == model.iterations or (settled and not model.iterations):
                break
        last, columns = rounds.count, {"weights": maths(self.letter), "updates": phrase("perceptron.updates")}
        table = rounds.table(phrase("perceptron.rounds"), columns) if last > rounds.shown else None
        rounds.shown = 0
        for _ in islice(rounds, self.spare):
            one_round()
        self._finish(phrase("perceptron.settled" if settled else "perceptron.stopped", k=last), table, cause)
        self.board.given("rounds", "T", number(last), hidden=True)

    def _finish(self, reason: Phrase, table: Table | None, cause: Phrase | None) -> None:
        board, model, rounds = self.board, self.model, self.rounds
        weights, updates = (Name(rounds.latest[name]) for name in ("weights", "updates"))
        details: dict[str, Any] = {"written": RESULT, "boxed": True}
        remark = cause and phrase("training.hopeless", cause=cause)
        board.add("weights", self.letter, weights, reason=reason, table=table, remark=remark, **details)
        board.add("updates", "N", updates, reason=phrase("perceptron.count"), range="nonnegative", **details)
        if not model.multiclass:
            details = {"range": "nonnegative", "reason": phrase("perceptron.dual"), "written": RESULT}
            board.add("multipliers", r"\boldsymbol{\alpha}", rounds.over_steps("rate*counts"), **details)
        # From weights of zero, a student who does not correct on the boundary would never move, and would notice.
        if not self.on_boundary or (self.bound == "0" and set(model.start.entries) == {ZERO}):
            rounds.mistakes.pop("perceptron.boundary-let-pass", None)
        rounds.finish({})
        first = in_round("weights", 1)
        if not model.iterations and board[first] != board["weights"]:
            board.mistake("perceptron.stopped-early", {"weights": first, "updates": in_round("updates", 1)})

    def _count(self, flags: str, strictly: str | None = None) -> None:
        """Add a round's corrections, a 1 or a 0 for each sample, to the counts."""
        rounds = self.rounds
        before = "counts + " * (rounds.count > 1)
        mistakes = {"perceptron.boundary-let-pass": before + strictly} if strictly else None
        label = rf"\mathbf{{n}}^{{({rounds.count})}}"
        rounds.add("counts", label, before + flags, mistakes=mistakes, written=RESULT, hidden=True)

    def _singly(self) -> bool:
        """Write a round of the single-sample rule, and return whether it corrected anything."""
        rounds, model = self.rounds, self.model
        k, start, rows, changed = rounds.count, rounds.latest["weights"], [], False
        for n in model.order:
            wrong = self._visit_machine(n) if model.multiclass else self._visit(n, start)
            rounds.latest["weights"] = after = rounds.latest[f"weights_after_{n}"]
            sample = maths(f"{Y}_{{{n}}}" + (rf" \in {omega(model.labels[n - 1])}" if model.multiclass else ""))
            product = result_of(rounds.latest[f"product_{n}"])
            rows.append((sample, product, result_of(after) if wrong else phrase("perceptron.unchanged")))
            changed |= wrong
        numbers = range(1, model.count + 1)
        if model.multiclass:
            self._count(vector_text(f"entry(signs_{n}, {model.labels[n - 1]})" for n in numbers))
        else:
            self._count(
                *(vector_text(f"cases(product_{n} {s} {self.bound}, 1, 0)" for n in numbers) for s in ("<=", "<"))
            )
        rounds.add("updates", f"N^{{({k})}}", "total(counts)", written=RESULT, hidden=True)
        product = maths(self.letter + ("" if model.multiclass else "^T") + Y)
        head = (phrase("perceptron.sample"), product, phrase("perceptron.new-weights", letter=self.letter))
        table = Table(phrase("perceptron.round", k=k), head, tuple(rows), before=True)
        rounds.add("weights", f"{self.letter}^{{({k})}}", "weights", written=RESULT, table=table)
        return changed

    def _visit(self, n: int, start: str) -> bool:
        """``start`` names the weights at the start of the round."""
        rounds, y = self.rounds, f"augmented_{n}"
        stale = {"perceptron.old-weights": f"transpose({start})*{y}"}
        product = rounds.add(
            f"product_{n}", f"{A}^T{Y}_{{{n}}}", f"transpose(weights)*{y}", mistakes=stale, hidden=True
        )
        right, strict = (f"cases(product_{n} {sign} {self.bound}, {corrected(y)}, weights)" for sign in ("<=", "<"))
        side = order(product, self.model.margin)
        self.on_boundary |= side == 0
        rounds.add(
            f"weights_after_{n}",
            A,
            right,
            mistakes={"perceptron.boundary-let-pass": strict},
            written=corrected(y) if side <= 0 else RESULT,
            hidden=True,
        )
        return side <= 0

    def _visit_machine(self, n: int) -> bool:
        """With more than two classes, the sample is added to its own class's weights and taken from its rivals'."""
        rounds, model, y = self.rounds, self.model, f"augmented_{n}"
        own = model.labels[n - 1]
        scores = as_matrix(rounds.add(f"product_{n}", f"{self.letter}{Y}_{{{n}}}", f"weights*{y}", hidden=True)).entries
        score = {i: f"entry(product_{n}, {i})" for i in model.numbers}
        others = [j for j in model.numbers if j != own]
        tests = {j: [f"{score[own]} <= {score[j]} + {self.bound}"] for j in others}
        for j in others if model.largest_only else ():
            tests[j] += [f"{score[j]} {'>' if i < j else '>='} {score[i]}" for i in others if i != j]
        flags = {j: f"cases({' and '.join(tests[j])}, 1, 0)" for j in others}
        signs = [f"max({', '.join(flags.values())})" if i == own else f"-{flags[i]}" for i in model.numbers]
        found = rounds.add(f"signs_{n}", r"\mathbf{s}", vector_text(signs), written=RESULT, hidden=True)
        wrong = found != vector([ZERO] * len(scores))
        self.tied |= wrong and model.largest_only and best([scores[j - 1] for j in others], 1) == TIE
        update = f"weights + rate*{{}}*transpose({y})".format
        rounds.add(
            f"weights_after_{n}",
            self.letter,
            update(f"signs_{n}"),
            mistakes={"perceptron.rivals-kept": update(f"heaviside(signs_{n} - [{', '.join('1' * len(scores))}])")},
            hidden=True,
            tied=self.tied,
        )
        return wrong

    def _batch(self) -> bool:
        rounds, model, k = self.rounds, self.model, self.rounds.count
        reason = phrase("perceptron.batch-round", k=k) if k > 1 else self._rule()
        found = rounds.add(
            "products", rf"\mathbf{{Y}}{A}^{{({k - 1})}}", "design*weights", reason=reason, written=RESULT
        )
        sides = [order(product, model.margin) for product in as_matrix(found).entries]
        self.on_boundary |= 0 in sides
        numbers = range(1, model.count + 1)
        flags, strictly = (
            vector_text(f"cases(entry(products, {n}) {sign} {self.bound}, 1, 0)" for n in numbers)
            for sign in ("<=", "<")
        )
        details: dict[str, Any] = {"written": RESULT, "hidden": True}
        mistakes = {"perceptron.boundary-let-pass": strictly}
        rounds.add("wrong", rf"\mathbf{{m}}^{{({k})}}", flags, mistakes=mistakes, **details)
        terms = sum_of([sub(model.margin, p) for p in as_matrix(found).entries if order(p, model.margin) <= 0])
        shortfall = f"total(wrong)*{self.bound} - transpose(wrong)*products"
        rounds.add("criterion", f"J_p({A}^{{({k - 1})}})", shortfall, written=terms, range="nonnegative", hidden=True)
        self._count("wrong")
        rounds.add("updates", f"N^{{({k})}}", "updates + " * (k > 1) + "max(wrong)", **details)
        wrong = " + ".join(f"augmented_{n}" for n, side in zip(numbers, sides, strict=True) if side <= 0)
        rounds.add(
            "weights",
            f"{A}^{{({k})}}",
            corrected("transpose(design)*wrong"),
            mistakes={"perceptron.averaged": corrected("transpose(design)*wrong/max(1, total(wrong))")},
            written=corrected(wrong) if wrong else "weights",
        )
        return bool(wrong)
