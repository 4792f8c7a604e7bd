"""The trellis, with Viterbi's score at each node and the best path in bold."""

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.derivation.figures import AnyMark, Arrow, Figure, Text
from symbayes.formula.latex import number_latex
from symbayes.formula.tree import ZERO
from symbayes.subjects.hmm.model import HMM
from symbayes.wording import phrase

DRAWN_TIMES, DRAWN_STATES = 6, 5


def draw(board: Board, model: HMM, path: list[int]) -> None:
    if len(model.times) > DRAWN_TIMES or len(model.states) > DRAWN_STATES:
        return
    marks: list[AnyMark] = []
    for t in model.times[1:]:
        for i in model.states:
            for j in (j for j in model.states if board[f"transition_{i}_{j}"] != ZERO):
                marks.append(Arrow((t - 1, -i), (t, -j), "bold" if [i, j] == path[t - 2 : t] else "faint"))
    for t, symbol in enumerate(model.observed, 1):
        marks.append(Text((t, -0.4), label=f"o_{{{t}}} = {symbol}"))
        for i in model.states:
            score = number_latex(f"{float(floats(board[f'viterbi_{t}_{i}'])):.3g}")
            marks.append(Text((t, -i), framed=True, label=score, tone=int(i == path[t - 1])))
    marks += [Text((0.45, -i), label=f"S_{{{i}}}") for i in model.states]
    ranges = (0.25, len(model.times) + 0.5), (-len(model.states) - 0.4, -0.1)
    board.figures.append(Figure("trellis", phrase("hmm.figure"), "path", tuple(marks), *ranges))
