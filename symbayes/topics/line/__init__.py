"""Classes with densities on one feature: thresholds, regions and the error integrals."""

from symbayes.checks.line import check_rule
from symbayes.derivation.board import Board
from symbayes.formula.tree import INF, ZERO
from symbayes.models.model import Model
from symbayes.topics.bounds import BOUNDS
from symbayes.topics.learning import LEARNING
from symbayes.topics.line import discriminants, errors, regions
from symbayes.topics.line.contests import NoFormula, winners
from symbayes.topics.line.densities import DENSITIES
from symbayes.topics.line.figures import figures
from symbayes.topics.line.layout import Layout
from symbayes.topics.line.slips import rule_slips
from symbayes.topics.observation import POSTERIORS
from symbayes.topics.stage import Stage
from symbayes.wording import phrase


def _rule(board: Board, model: Model) -> None:
    layout = Layout(board, model)
    actions = len(model.loss.rows) if model.loss else len(model.classes)
    board.section = phrase("line.rule")
    regions.support(layout)
    if len(model.classes) == 2 and discriminants.by_weights(board, model):
        discriminants.equivalent_forms(layout)
    logs = discriminants.in_logs(layout)
    if board.results.get("ratio_threshold") not in (ZERO, INF):
        discriminants.discriminants(layout, actions)
        if logs:
            discriminants.boundaries(layout)
    try:
        stretches = winners(layout, discriminants.duel(layout), actions)
    except NoFormula:
        board.remark(f"g_{min(actions, 2)}", phrase("line.needs-numbers"))
        return
    board.section = phrase("line.thresholds-section")
    partition = regions.thresholds(layout, stretches)
    if not logs:
        regions.point_boundaries(board, partition)
    regions.regions(board, partition, actions)
    rule_slips(board, model, logs)
    errors.errors(layout, partition)
    if not discriminants.by_weights(board, model):
        errors.chances(layout, partition)
    if not model.symbols:
        figures(layout, partition)


def stages(model: Model) -> list[Stage]:
    """All that follows the priors."""
    observed = [] if model.at is None else [POSTERIORS]
    learnt = [LEARNING] if "samples" in model.families else []
    bounded = model.rule == "min-error" and len(model.classes) == 2 and model.families <= {"normal", "samples"}
    return [*learnt, DENSITIES, *observed, Stage(_rule, check_rule), *[BOUNDS] * bounded]
