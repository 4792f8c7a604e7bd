"""Classes with densities on one feature: thresholds, regions and the error integrals."""

from symbayes.checks.line import check_rule
from symbayes.derivation.board import Board
from symbayes.formula.tree import INF, ZERO, Group
from symbayes.models.model import Model
from symbayes.topics import criteria
from symbayes.topics.bounds import BOUNDS
from symbayes.topics.criteria.losses import misread
from symbayes.topics.criteria.threshold import write_threshold
from symbayes.topics.learning import LEARNING
from symbayes.topics.line import discriminants, errors, regions
from symbayes.topics.line.adjacency import adjacency
from symbayes.topics.line.contests import NoFormula, Stretch, winners
from symbayes.topics.line.densities import DENSITIES
from symbayes.topics.line.figures import figures
from symbayes.topics.line.layout import END, START, Cut, Layout
from symbayes.topics.line.ratios import by_quantiles, by_threshold, ratio_of, shared_out
from symbayes.topics.line.slips import rule_slips
from symbayes.topics.notation import SHOWN_CLASSES
from symbayes.topics.observation import POSTERIORS
from symbayes.topics.stage import Stage
from symbayes.wording import phrase


def _criterion(layout: Layout) -> list[Stretch]:
    """Write θ. Where the thresholds come first and θ from them, return the stretches too."""
    board, model = layout.board, layout.model
    criteria.opening(board, model)
    if model.alpha and (stretches := by_quantiles(layout)):
        return stretches
    write_threshold(board, model, ratio_of)
    return []


def _stretches(layout: Layout, actions: int) -> list[Stretch]:
    board, stretches = (
        layout.board,
        winners(layout, discriminants.duel(layout, layout.model.loss), actions, layout.support),
    )
    if "tie_share" in board:
        return shared_out(layout, stretches, board["tie_share"], not board.steps["tie_share"].numerical)
    return stretches


def _loss_slips(layout: Layout) -> None:
    """The regions that a misread loss matrix gives."""
    for code, loss in (
        misread(layout.model).items() if not layout.model.symbols and len(layout.spans) <= SHOWN_CLASSES else ()
    ):
        stretches = winners(layout, discriminants.duel(layout, loss), len(loss.rows), layout.support)
        cuts, actions = regions.changes(layout, stretches)
        partition = regions.Partition([START, *(Cut(cut.value, cut.value) for cut in cuts), END], actions)
        formulas = {f"region_{i}": partition.region(i) for i in range(1, len(loss.rows) + 1)}
        layout.board.mistake(code, {"thresholds": Group("{}", tuple(cut.value for cut in cuts)), **formulas})


def _rule(board: Board, model: Model) -> None:
    layout = Layout(board, model)
    actions = len(model.loss.rows) if model.loss else len(model.classes)
    stretches = _criterion(layout) if criteria.by_ratio(model) else []
    board.section = phrase("line.rule")
    regions.support(layout)
    expanded = discriminants.expansions(layout)
    if len(model.classes) == 2 and discriminants.by_weights(board, model):
        discriminants.equivalent_forms(layout, expanded)
    logs = discriminants.in_logs(layout)
    if board.results.get("ratio_threshold") not in (ZERO, INF):
        discriminants.discriminants(layout, actions)
        if logs:
            discriminants.boundaries(layout, expanded)
    try:
        stretches = stretches or _stretches(layout, actions)
    except NoFormula:
        board.remark(f"g_{min(actions, 2)}", phrase("line.needs-numbers"))
        return
    board.section = phrase("line.thresholds-section")
    partition = regions.thresholds(layout, stretches)
    if not logs:
        regions.point_boundaries(board, partition)
    regions.regions(board, partition, actions)
    adjacency(board, model, partition, logs)
    rule_slips(board, model, logs)
    errors.errors(layout, partition)
    if not discriminants.by_weights(board, model):
        errors.chances(layout, partition)
        _loss_slips(layout)
    elif criteria.needs(model):
        by_threshold(layout)
    if not model.symbols:
        figures(layout, partition)


def stages(model: Model) -> list[Stage]:
    """All that follows the priors."""
    observed = [] if model.at is None else [POSTERIORS]
    learnt = [LEARNING] if "samples" in model.families else []
    bounded = model.rule == "min-error" and len(model.classes) == 2 and model.families <= {"normal", "samples"}
    return [
        *learnt,
        DENSITIES,
        *observed,
        Stage(_rule, check_rule),
        *criteria.after(model, ratio_of),
        *[BOUNDS] * bounded,
    ]
