"""Classes with densities on one feature: thresholds, regions and the error integrals."""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Polynomial
from symbayes.formula.tree import INF, ZERO
from symbayes.subjects.bayes.check.line import check_rule
from symbayes.subjects.bayes.derive import criteria
from symbayes.subjects.bayes.derive.bounds import BOUNDS
from symbayes.subjects.bayes.derive.criteria.threshold import write_threshold
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, weights
from symbayes.subjects.bayes.derive.learning import LEARNING
from symbayes.subjects.bayes.derive.line import errors, regions, thresholds
from symbayes.subjects.bayes.derive.line.adjacency import adjacency
from symbayes.subjects.bayes.derive.line.crossings import NoThresholds
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval, by_losses, by_weights, winners
from symbayes.subjects.bayes.derive.line.densities import DENSITIES
from symbayes.subjects.bayes.derive.line.discriminants import boundaries, discriminants
from symbayes.subjects.bayes.derive.line.equivalent_forms import (
    POSTERIOR_STEPS,
    RATIO_STEPS,
    posterior_functions,
    ratio_functions,
)
from symbayes.subjects.bayes.derive.line.figures import figures
from symbayes.subjects.bayes.derive.line.layout import Layout
from symbayes.subjects.bayes.derive.line.logarithms import Log, log_densities
from symbayes.subjects.bayes.derive.line.minimax import by_one_threshold, ratio_at
from symbayes.subjects.bayes.derive.line.quantiles import by_quantiles
from symbayes.subjects.bayes.derive.line.ratios import ratio_of, shared_out
from symbayes.subjects.bayes.derive.line.single import SINGLE_THRESHOLD
from symbayes.subjects.bayes.derive.line.slips import loss_slips, mixture_slips, rule_slips
from symbayes.subjects.bayes.derive.observation import POSTERIORS
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase


def _criterion(layout: Layout) -> list[DecisionInterval]:
    """Write θ. Where the thresholds come first and θ from them, return the intervals too."""
    board, model = layout.board, layout.model
    criteria.opening(board, model)
    if model.alpha and (intervals := by_quantiles(layout)):
        return intervals
    if not model.equal_risks:
        write_threshold(board, model, ratio_of)
        return []
    ratio = ratio_of(board, model)
    write_threshold(board, model, lambda *_: ratio, first=lambda: by_one_threshold(layout, ratio))
    return []


def _intervals(layout: Layout) -> list[DecisionInterval]:
    board, model = layout.board, layout.model
    loss = general_loss(board, model)
    duel = by_losses(layout, loss) if loss else by_weights([parse(weight) for weight in weights(board, model)])
    intervals = winners(layout, duel, layout.support)
    if "tie_share" in board:
        return shared_out(layout, intervals, board["tie_share"], exact=not board.steps["tie_share"].numerical)
    return intervals


def _ratio_from_threshold(layout: Layout) -> None:
    """By hand, a test with one threshold is solved for that threshold, and θ is l(x) there."""
    board = layout.board
    if "threshold_2" in board or "threshold_1" not in board or "tie_share" in board:
        return
    edges = (cut.value for breaks in layout.breaks.values() for cut in breaks)
    formula = None if board["threshold_1"] in edges else ratio_at(layout, "threshold_1")
    if formula and formula != board.steps["ratio_threshold"].formula.tree:
        board.route("ratio_threshold", formula)


def _functions(layout: Layout, logs: dict[int, Log], cited: bool) -> Polynomial | None:
    """Write the rule's functions of x that are wanted, and the discriminants if later steps have ``cited`` them."""
    board, model, lead = layout.board, layout.model, None
    if len(model.classes) == 2 and not general_loss(board, model) and board.wants(*RATIO_STEPS):
        ratio_functions(layout, logs)
    # A threshold can follow from a student's own posterior by way of the boundary.
    wanted = cited or board.wants("g_", "discriminants", "H_", "region_", "distance_", "decision", "posterior_function")
    if wanted and board.results.get("ratio_threshold") not in (ZERO, INF):
        discriminants(layout, logs)
        lead = boundaries(layout, logs)
    if board.wants(*POSTERIOR_STEPS):
        posterior_functions(layout, logs)
    return lead


def _rule(board: Board, model: Model) -> None:
    layout = Layout(board, model)
    try:
        intervals = _criterion(layout) if criteria.by_ratio(model) else []
    except NoThresholds as stop:  # θ cannot be found without the errors.
        raise InputError(phrase(*stop.args), "rule") from None
    board.section = phrase("line.rule")
    regions.support(layout)
    try:
        intervals = intervals or _intervals(layout)
    except NoThresholds as stop:
        cause = phrase(*stop.args)
    logs = log_densities(layout)
    lead = _functions(layout, logs, thresholds.need_discriminants(layout, intervals))
    if not intervals:
        board.remark("g_2", cause)
        return
    board.section = phrase("line.thresholds-section")
    partition = thresholds.thresholds(layout, intervals)
    if not logs:
        regions.point_boundaries(board, partition)
    regions.regions(board, model, partition, lead)
    adjacency(board, model, partition, bool(logs))
    rule_slips(board, model, bool(logs))
    two_roots = len(partition.winners) == 3  # The mistake of missing one is noted with the errors.
    if two_roots or model.loss or model.prior_free or board.wants("error", "bhattacharyya", "chernoff"):
        errors.errors(layout, partition)
    mixture_slips(layout)
    if general_loss(board, model):
        errors.chances(layout, partition)
        loss_slips(layout)
    elif model.prior_free:
        _ratio_from_threshold(layout)
    regions.mark_ties(board, model, intervals, partition)
    thresholds.keep_thresholds_named(board)
    figures(layout, partition)


RULE = Stage(_rule, check_rule)


def stages(model: Model) -> list[Stage]:
    """Return the stages that follow the priors."""
    observed = [] if model.at is None else [POSTERIORS]
    learnt = [LEARNING] if "samples" in model.families else []
    two_normals = len(model.classes) == 2 and model.families <= {"normal", "samples"}
    bounds = [BOUNDS] if model.least_error and two_normals else []
    rule = [SINGLE_THRESHOLD, criteria.RISKS] if model.single_threshold else [RULE, *criteria.after(model, ratio_of)]
    return [*learnt, DENSITIES, *observed, *rule, *bounds]
