"""Logistic regression, for a Y with two values, as a kind of model."""

from xlreg.catalogue.converters import USUAL_CUTOFF, Cutoff
from xlreg.catalogue.options import Option
from xlreg.catalogue.sections import Job, Section
from xlreg.design.design import Design
from xlreg.design.evaluation import Inputs, evaluate
from xlreg.design.outcome import Outcome
from xlreg.errors import XlregError
from xlreg.extended import Floats
from xlreg.loading import on_demand
from xlreg.model.fitted import ModelKind
from xlreg.settings import KINDS

CUTOFF = Option(
    "cutoff",
    Cutoff,
    USUAL_CUTOFF,
    "Kind of fit",
    "Cut-off",
    "A logistic regression predicts the event where its probability is this or more.",
)


def _is_logistic(job: Job) -> bool:
    design = job.model.design
    if not design.outcome and job.request[CUTOFF] != CUTOFF.default:
        raise XlregError(
            f"A cut-off is for logistic regression, and {design.y_name} is fitted by least "
            "squares. Tick Logistic (--logistic) if it has two values, or clear the cut-off."
        )
    return bool(design.outcome)


CLASSIFICATION = Section(
    "CLASSIFICATION",
    [CUTOFF],
    on_demand("xlreg.tools.logistic.forms:classification_section"),
    wanted=_is_logistic,
    allows=KINDS,
)


def outcome_of(design: Design) -> Outcome:
    assert design.outcome is not None
    return design.outcome


def _outcomes(design: Design, inputs: Inputs, log_odds: Floats) -> tuple[Floats, Floats]:
    return outcome_of(design).coded(evaluate(design.response, inputs).high), log_odds


LOGISTIC_KIND = ModelKind(
    fit=on_demand("xlreg.tools.logistic.fitting:logistic_fit"),
    predicts_y=False,
    subject=lambda design: f"Log odds that {design.y_name} is {outcome_of(design).event}",
    outcomes=_outcomes,
    summary=on_demand("xlreg.tools.logistic.summary:summary_blocks"),
    coefficient_table=on_demand("xlreg.tools.logistic.summary:coefficient_table"),
    explanation=on_demand("xlreg.tools.logistic.meaning:explanation"),
    notes=on_demand("xlreg.tools.logistic.summary:logistic_notes"),
    holdout_result=on_demand("xlreg.tools.logistic.classification:classified"),
    comparison=on_demand("xlreg.tools.logistic.likelihood:LogisticRules"),
    section_forms=on_demand("xlreg.tools.logistic.forms:logistic_forms"),
    why_no_search="{y} has two values, and a search is for least squares. To choose among "
    "logistic regressions, compare them with Compare Models or REG_COMPARE.",
)
