"""The working at a node: its impurity, what each feature leaves of it, and the feature that is chosen."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table, result_of
from symbayes.formula.arithmetic import neg
from symbayes.formula.latex import latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Add, Call, Div, Expr, Name, Num, Relation, decimal, number, substitute, sum_of, vector
from symbayes.subjects.common.notation import omega
from symbayes.subjects.growing.derive.growth import DEFINITIONS, Counts, Node, Offer, Test, measure_of
from symbayes.subjects.growing.model import Model
from symbayes.wording import Phrase, maths, phrase

# Steps are written for so many nodes and printed for so many; a feature's thresholds are listed up to so many.
WORKED_NODES, PRINTED_NODES, LISTED_CUTS = 8, 5, 16
Path = Sequence[tuple[Test, int]]
Slips = dict[str, dict[str, str | Expr]]  # the formulas of each mistake, by its code
_LETTERS = {"entropy": "H", "gini": r"\mathrm{Gini}", "misclassification": "E"}
_GAINS = {"entropy": "g", "gini": r"\Delta", "misclassification": r"\Delta"}


def _at_any_cut(offer: Offer, cut: str, remainders: str) -> Expr:
    """Return the impurity that is left, as a formula in the student's own threshold or value."""
    entries = [Call("entry", (Name(remainders), number(n + 1))) for n in range(len(offer.tests))]
    tests = (Relation((Name(cut), _cut_of(test)), ("=",)) for test in offer.tests)
    ways = (part for pair in zip(tests, entries, strict=True) for part in pair)
    return Call("cases", (*ways, entries[offer.tests.index(offer.best)]))


def impurity_of(measure: str, counts: Counts) -> Expr:
    """Return the impurity as a student writes it, with each share as a fraction of the cases."""
    constant, joined, term = DEFINITIONS[measure]
    shares = (Div(number(count), number(sum(counts))) for count in counts if count)
    terms = tuple(substitute(term, {"p": share}) for share in shares)
    taken = [neg(Call("max", terms))] if joined == "max" and len(terms) > 1 else list(map(neg, terms))
    return Add((number(constant), *taken)) if constant else sum_of(taken)


def branch_label(test: Test, m: int, whole: bool = True) -> str:
    """Return the condition of a branch in LaTeX; unless ``whole``, without the feature's name."""
    feature = test.feature
    if not feature.values:
        sign, value = (r"\le", ">")[m], latex(Num(Fraction(test.cut or 0)))
    else:
        sign = r"\ne" if test.cut is not None and m else "="
        value = feature.value_label(m if test.cut is None else int(test.cut))
    return f"{feature.label} {sign} {value}" if whole else value if sign == "=" else f"{{{sign}}}\\,{value}"


def path_label(path: Path) -> str:
    return r",\ ".join(branch_label(test, m) for test, m in path)


class _Working:
    """The steps of one node. Those of the n-th node that has a test end in ``_node_n``, except the root's.

    The root's working is printed in full. A later node's is one table, with a row for each feature.
    """

    def __init__(self, board: Board, model: Model, node: Node, n: int, slips: Slips) -> None:
        self.board, self.model, self.node, self.slips = board, model, node, slips
        self.first, self.hidden = n == 1, n > PRINTED_NODES
        self.end, self.cases = ("", "D") if self.first else (f"_node_{n}", f"D_{{{n}}}")
        self.measure, self.by_ratio = measure_of(model.impurity), model.impurity == "gain-ratio"
        self.letter, self.gain = _LETTERS[self.measure], _GAINS[self.measure]

    def add(self, stem: str, label: str, formula: str | Expr, **details: Any) -> str:
        self.board.add(stem + self.end, label, formula, **{"hidden": not self.first, **details})
        return stem + self.end

    def impurity(self, stem: str, label: str, counts: Counts, measure: str, **details: Any) -> str:
        formula = impurity_of(measure, counts)
        value = self.board.work(formula)
        result = value if isinstance(value, Num) else formula  # SymPy would only put the logarithms in another order.
        name, text = (
            self.add(stem, label, formula, result=result, range="nonnegative", **details),
            Formula(formula).text,
        )
        if measure == "entropy":
            self.slips["growing.natural-logarithm"][name] = text.replace("log2(", "ln(")
        else:
            self.slips["growing.not-subtracted"][name] = f"1 - ({text})"
        return name

    def write(self, path: Path, after: tuple[str, ...]) -> str:
        """Return the name of the step that holds the chosen feature."""
        board, node, counts = self.board, self.node, _counts_label(self.node.counts)
        if self.first:
            board.section, reason = phrase("growing.root"), phrase(f"growing.{self.measure}-is", counts=counts)
        else:
            board.section = phrase("growing.node", where=path_label(path))
            reason = phrase("growing.subset", name=self.cases, counts=counts)
        details = {"reason": None if self.hidden else reason, "after": after, "hidden": self.hidden}
        self.impurity("impurity", f"{self.letter}({self.cases})", node.counts, self.measure, **details)
        scores = [self._gain(offer) for offer in node.offers]
        return self._choice([self._ratio(offer) for offer in node.offers] if self.by_ratio else scores)

    def _gain(self, offer: Offer) -> str:
        test, size = offer.best, sum(self.node.counts)
        feature, k, after = test.feature, test.feature.number, self._cut(offer)
        shares = {}
        for m, counts in enumerate(test.counts):
            if sum(counts):
                label = rf"{self.letter}({self.cases} \mid {branch_label(test, m)})"
                details = {"hidden": not self.first or max(counts) == sum(counts), "after": after, "tied": offer.tied}
                name = self.impurity(f"impurity_{k}_{m + 1}", label, counts, self.measure, **details)
                shares[name] = f"{sum(counts)}/{size}"
        listed = (self._at_each_cut(offer),) if after and self.first and len(offer.tests) <= LISTED_CUTS else ()
        remainder = self.add(
            f"remainder_{k}",
            rf"{self.letter}({self.cases} \mid {feature.label})",
            " + ".join(f"{share}*{name}" for name, share in shares.items()),
            routes=[_at_any_cut(offer, after[0], name) for name in listed],
            after=listed,
            reason=self.board.once("growing.remainder"),
            range="nonnegative",
        )
        if self.first:  # The counts stand before the first line that uses them.
            shown = next((name for name in shares if not self.board.steps[name].hidden), remainder)
            self.board.amend([shown], table=self._branches(test))
            self.board.amend(list(shares)[:1], reason=self.board.once("growing.parted"))
        label, reason = f"{self.gain}({self.cases}, {feature.label})", self.board.once("growing.gain")
        gain = self.add(f"gain_{k}", label, f"impurity{self.end} - {remainder}", reason=reason, range="nonnegative")
        self.slips["growing.branches-unweighted"][remainder] = f"({' + '.join(shares)})/{len(shares)}"
        self.slips["growing.remainder-for-gain"][gain] = remainder
        return gain

    def _branches(self, test: Test) -> Table:
        feature = test.feature
        rows = tuple(
            (feature.value_heading(m) if test.cut is None else maths(branch_label(test, m)), *map(str, counts))
            for m, counts in enumerate(test.counts)
            if sum(counts)
        )
        head = (feature.heading, *(maths(omega(i)) for i in self.model.numbers))
        return Table(phrase("growing.branches", feature=feature.label), head, rows, before=True)

    def _cut(self, offer: Offer) -> tuple[str, ...]:
        """Write which of a feature's tests is its best, where it has a choice."""
        test, feature = offer.best, offer.best.feature
        if test.cut is None or (feature.values and len(offer.tests) == 1):
            return ()
        details: dict[str, Any] = {"tied": offer.tied}
        if self.first:
            details["reason"] = phrase(
                f"growing.{'one-value' if feature.values else 'midpoints'}", feature=feature.label
            )
        if self.first and 1 < len(offer.tests) <= LISTED_CUTS:
            rows: tuple[tuple[str | Phrase, ...], ...] = tuple(
                (maths(branch_label(each, 0)), *map(maths, map(_counts_label, each.counts)), f"{abs(each.gain):.4f}")
                for each in offer.tests
            )
            head = (phrase("trees.test"), phrase("trees.yes"), phrase("trees.no"), maths(self.gain))
            details["table"] = Table(phrase("growing.candidates", feature=feature.label), head, rows, before=True)
        stem, letter = ("value", "m") if feature.values else ("threshold", "t")
        return (self.add(f"{stem}_{feature.number}", f"{letter}_{{{feature.number}}}", _cut_of(test), **details),)

    def _at_each_cut(self, offer: Offer) -> str:
        """Write the impurity that each test leaves. As a given, it stands for the counts when work is followed."""
        whole, feature = evaluate(self.board["impurity"]), offer.best.feature
        left = vector(decimal(whole - test.gain) for test in offer.tests)
        label = rf"{self.letter}({self.cases} \mid {feature.label})"
        return self.add(f"remainders_{feature.number}", label, left, result=left, hidden=True)

    def _ratio(self, offer: Offer) -> str:
        feature, k, sizes = offer.best.feature, offer.best.feature.number, tuple(map(sum, offer.best.counts))
        label, reason = f"H_{{{feature.label}}}({self.cases})", self.board.once("growing.ratio")
        spread = self.impurity(f"split_information_{k}", label, sizes, "entropy", reason=reason, tied=offer.tied)
        gain, label = f"gain_{k}{self.end}", f"g_R({self.cases}, {feature.label})"
        name = self.add(f"gain_ratio_{k}", label, f"{gain}/{spread}", form="kept", range="nonnegative", tied=offer.tied)
        self.slips["growing.ratio-by-impurity"][name] = f"{gain}/impurity{self.end}"
        return name

    def _summary(self) -> Table:
        columns = {"remainder": rf"{self.letter}({self.cases} \mid x_k)", "gain": f"{self.gain}({self.cases}, x_k)"}
        columns |= {"gain_ratio": f"g_R({self.cases}, x_k)"} if self.by_ratio else {}
        rows = tuple(
            (
                test.feature.heading if test.cut is None else maths(branch_label(test, 0)),
                maths(r",\ ".join(_counts_label(counts) for counts in test.counts if sum(counts))),
                *(result_of(f"{stem}_{test.feature.number}{self.end}") for stem in columns),
            )
            for test in (offer.best for offer in self.node.offers)
        )
        head = (phrase("trees.test"), phrase("growing.in-branches"), *map(maths, columns.values()))
        return Table(phrase("growing.best-tests"), head, rows, before=True)

    def _choice(self, scores: list[str]) -> str:
        assert self.node.test
        chosen, numbers = self.node.test.feature, [offer.best.feature.number for offer in self.node.offers]

        def pick(function: str) -> str:
            place = f"{function}({', '.join(scores)})"
            return place if numbers[-1] == len(numbers) else f"entry({numbers}, {place})"

        name = "root" if self.first else f"feature{self.end}"
        reason = phrase("growing.by-ratio" if self.by_ratio else "growing.by-gain", feature=chosen.heading)
        self.board.add(
            name,
            "k^*",
            pick("argmax"),
            result=number(chosen.number),
            written=RESULT,
            definition=rf"\arg\max_k {'g_R' if self.by_ratio else self.gain}({self.cases}, x_k)",
            reason=None if self.hidden else reason,
            remark=phrase("growing.tie") if self.node.test_tied else None,
            table=None if self.first else self._summary(),
            tied=self.node.test_tied,
            hidden=self.hidden,
            boxed=self.first,
        )
        self.slips["growing.least-gain"][name] = pick("argmin")
        return name


def _counts_label(counts: Counts) -> str:
    return f"({', '.join(map(str, counts))})"


def _cut_of(test: Test) -> Expr:
    """Return a test's threshold, or the number of the value that it sets against the rest."""
    return Num(Fraction(test.cut or 0) + bool(test.feature.values))


def write_choices(board: Board, model: Model, root: Node) -> tuple[str, ...]:
    """Write the working of the first nodes, and return the names of their choices."""
    inner = [(node, path) for node, path in root.walk() if node.test][:WORKED_NODES]
    slips: Slips = defaultdict(dict)
    choices: list[str] = []
    for n, (node, path) in enumerate(inner, 1):
        known = len(board.steps)
        choices.append(_Working(board, model, node, n, slips).write(path, tuple(choices[:1])))
        if any(earlier.test_tied for earlier, _ in inner[: n - 1]):  # Another choice would have given another node.
            board.amend(list(board.steps)[known:], tied=True)
    for code, formulas in slips.items():
        board.mistake(code, formulas)
    return tuple(choices)
