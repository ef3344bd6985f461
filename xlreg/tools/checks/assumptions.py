"""Each assumption of a regression in words: its test, a verdict, and what to try."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from xlreg.catalogue.converters import USUAL_LEVEL, Alpha
from xlreg.catalogue.functions import cell_function
from xlreg.design.design import Design
from xlreg.design.terms import Power, Term, Variable, label, written_terms
from xlreg.model.fitted import FittedModel
from xlreg.model.surface import is_yes_or_no
from xlreg.phrases import listed
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Cell, Column, Flag, Level, Table
from xlreg.stats.collinearity import HIGH_VIF, NOTABLE_VIF
from xlreg.tools.checks.residual_tests import SHAPIRO_ROWS
from xlreg.tools.checks.verdicts import (
    FEWEST_DF,
    Assumption,
    Code,
    Verdict,
    has_an_order,
    is_panel,
    lags_of_y,
    needs_breusch_godfrey,
    time_statistic,
    verdicts,
)
from xlreg.tools.robust import ERROR_KINDS
from xlreg.writing import glossary as g
from xlreg.writing.cautions import COLLINEAR, REDUNDANT, coded_columns, redundancy
from xlreg.writing.wording import p_equals

Result = Literal["OK", "Caution", "Problem", "No verdict"]

TESTS: dict[Assumption, str] = {
    "Linearity": "RESET F",
    "Independence": g.DURBIN_WATSON.label,
    "Normality": "Shapiro-Wilk W",
    "Even spread": "Breusch-Pagan",
    "Collinearity": "Largest VIF",
}
_HARD_TO_TELL = (
    "X columns that are this collinear have slopes that are hard to tell apart, though forecasts "
    "can still be good."
)
VERDICTS: dict[Code, tuple[Result, str]] = {
    "too few rows": (
        "No verdict",
        "There are too few rows to test the residuals: this model needs {needed} or more.",
    ),
    "exact": ("No verdict", "The fit is exact, so there are no residuals to test."),
    "no curve to test": (
        "No verdict",
        "The predicted values leave no curve to test for, as when X only marks out groups.",
    ),
    "straight": ("OK", "There is no clear sign of a curve that the model misses."),
    "curved": (
        "Problem",
        "The residuals follow a curve, so the model is too high in places and too low in others.",
    ),
    "sorted by y": (
        "No verdict",
        "The rows are sorted by {y}. Durbin-Watson depends on row order, so it means nothing here.",
    ),
    "no neighbours": ("No verdict", "No fitted row follows on from the period before it."),
    "unrelated": ("OK", "There is no clear sign that neighbouring residuals are alike."),
    "alike": ("Problem", "Neighbouring residuals are alike (positive autocorrelation)."),
    "alternating": (
        "Caution",
        "Neighbouring residuals tend to have opposite signs (negative autocorrelation).",
    ),
    "one value": ("No verdict", "The residuals that are tested all have the same value."),
    "normal": ("OK", "The residuals are consistent with a normal curve."),
    "not normal": (
        "Problem",
        "The residuals do not follow a normal curve. That affects prediction intervals, and in a "
        "small sample the p-values too.",
    ),
    "one size": ("No verdict", "The residuals are all the same size, or no X varies."),
    "even": ("OK", "There is no clear sign that the spread changes with X."),
    "uneven": (
        "Problem",
        "The residuals' spread changes with X (heteroscedasticity), so classical standard errors, "
        "p-values and intervals are unreliable.",
    ),
    "dropped": (
        "Problem",
        "The fit had to leave out {columns}: a column that repeats others, or does not vary, has "
        "no slope of its own. The VIFs are those of the other columns.",
    ),
    "one column": ("OK", "With one X column there is no collinearity."),
    "low vif": ("OK", f"No VIF is above {NOTABLE_VIF:g}: the X columns are not very collinear."),
    "no intercept": (
        "No verdict",
        "With no intercept a VIF is measured about 0, and the usual cut-offs do not apply.",
    ),
    "built in": (
        "OK",
        f"Any VIF above {NOTABLE_VIF:g} comes from columns built from the same X, such as a square "
        "and its base, or one category's dummies. That is expected and harms no forecast.",
    ),
    "notable vif": (
        "Caution",
        f"The VIF is above {NOTABLE_VIF:g} for {{columns}}. {_HARD_TO_TELL}",
    ),
    "high vif": ("Problem", f"The VIF is above {HIGH_VIF:g} for {{columns}}. {_HARD_TO_TELL}"),
}
ON_THE_FIRST_SCREEN: dict[Code, str] = {
    "curved": "The model misses a curve.",
    "alike": "The residuals are autocorrelated.",
    "alternating": "The residuals alternate in sign.",
    "not normal": "The residuals are not normal.",
    "uneven": "The residuals' spread is uneven.",
    "notable vif": f"The VIF is above {NOTABLE_VIF:g} for {{columns}} (collinearity).",
    "high vif": f"The VIF is above {HIGH_VIF:g} for {{columns}} (collinearity).",
}

# Longer terms than this are described, not written out.
_LONGEST_SUGGESTION = 80

# Below this, a rule of thumb has Durbin-Watson's d as a cause for alarm whatever orders the rows.
_ALARMING_D = 1.0


def _advice(model: FittedModel, verdict: Verdict) -> Iterator[str]:
    """What to try about a verdict, a sentence at a time."""
    design = model.design
    match verdict.code:
        case "curved" | "not normal" | "uneven" if is_yes_or_no(design.y):
            yield f"That is usual, since {design.y_name} is 0 or 1: use logistic regression."
            if verdict.code == "uneven":
                yield "To keep the straight line, use robust standard errors."
        case "curved":
            codes = {design.columns[at - 1].term for at, _ in coded_columns(model)}
            if isinstance(verdict.square, Power) and verdict.square.inner in codes:
                name = label(verdict.square.inner)
                yield f"Try {name} as a category: use DUMMY({name}) in its place."
            elif verdict.square:
                yield _square(design, verdict.square)
            if not verdict.square_suffices:
                yield "Plot the residuals against each X, and try a log, a power or a product."
                yield from _log(design)
        case "not normal":
            yield "Check the unusual rows for mistakes."
        case "uneven":
            weights = "weights" if design.weights is None else "other weights"
            yield f"Use robust standard errors, or {weights} if you know what drives the spread."
        case "alike":
            yield from _autocorrelation(model)
        case "alternating":
            yield "Look for a pattern that alternates from row to row, and add a term for it."
        case "sorted by y":
            yield "If the rows have an order in time, set the time column. If not, skip this."
        case "dropped":
            yield f"Take {listed([model.names[at] for at in verdict.columns])} out of X."
        case "no intercept":
            yield "Check the VIFs of the model with an intercept."
        case "notable vif" | "high vif":
            yield "If you need the separate slopes, drop one of those columns or combine them."
    if verdict.log_may_help and not is_yes_or_no(design.y):
        yield from _log(design)


def _log(design: Design) -> Iterator[str]:
    """Suggests the log of Y, if Y is positive and is not transformed already."""
    if isinstance(design.response, Variable) and design.y.min() > 0:
        start = f"LN({design.y_name}) ~"
        terms = f"{start} {written_terms(design.model.terms)}"
        if len(terms) > _LONGEST_SUGGESTION:
            yield f'Try the log of Y: put "{start}" in front of the terms.'
        else:
            yield f'Try the log of Y: use the terms "{terms}".'


def _square(design: Design, square: Term) -> str:
    terms = written_terms([*design.model.terms, square])
    if not isinstance(design.response, Variable):
        terms = f"{design.y_name} ~ {terms}"
    if len(terms) > _LONGEST_SUGGESTION:
        return f"Try a square: add {label(square)} to the terms, and keep the others."
    return f'Try a square: use the terms "{terms}".'


def _autocorrelation(model: FittedModel) -> Iterator[str]:
    design = model.design
    timeline = design.time.timeline
    times = timeline.fields if timeline else ()
    has_trend = any(source.is_trend or source.field in times for source in design.of_x)
    lags = lags_of_y(model)
    missing = [] if has_trend else ["TREND()"]
    if timeline and timeline.season_length > 1 and not design.categories:
        missing.append("SEASON()")
    terms = listed([*missing, f"LAG({design.y_name}, {max(lags, default=0) + 1})"], joiner="or")
    errors = "clustered" if is_panel(model) else "Newey-West"
    start = "The" if timeline else "If the rows are in time order, the"
    if lags:
        yield f"Beside a lag of Y, that biases the slopes: try adding {terms}."
    else:
        yield (
            f"{start} standard errors are likely to be too small. Use {errors} standard errors, "
            f"or try adding {terms}."
        )
    if not timeline:
        yield "If they are sorted by an X, look for a curve. In any other order, skip this check."


@dataclass(frozen=True)
class Check:
    """A verdict on one assumption, put into words."""

    assumption: Assumption
    test: str
    verdict: Verdict
    result: Result
    reason: str
    advice: Sequence[str]


def written_checks(
    model: FittedModel, found: Mapping[Assumption, Verdict], alpha: float
) -> list[Check]:
    fit, design, checks = model.fit, model.design, []
    tests = dict(TESTS)
    if needs_breusch_godfrey(model):
        tests["Independence"] = "Breusch-Godfrey"
    for assumption, verdict in found.items():
        result, reason = VERDICTS[verdict.code]
        reason = reason.format(
            y=design.y_name,
            needed=fit.observations - fit.df_residual + FEWEST_DF,
            columns=listed([model.names[at] for at in verdict.columns]),
        )
        sentences, to_try = [reason], list(_advice(model, verdict))
        is_alike = verdict.code == "alike"
        # No standard error can make up for a slope that is biased.
        is_biased = is_alike and lags_of_y(model)
        if verdict.code in ERROR_KINDS[design.model.errors].allows_for and not is_biased:
            sentences.append(
                "The standard errors shown allow for that; prediction intervals do not."
            )
            result, to_try = "Caution", []
        elif is_alike and not has_an_order(model) and verdict.statistic >= _ALARMING_D:
            result = "Caution"
        sentences += _details(model, verdict, alpha)
        reason = " ".join(sentences)
        checks.append(Check(assumption, tests[assumption], verdict, result, reason, to_try))
    return checks


def _details(model: FittedModel, verdict: Verdict, alpha: float) -> Iterator[str]:
    if verdict.code in ("normal", "not normal") and model.fit.observations > SHAPIRO_ROWS:
        yield f"The test uses {SHAPIRO_ROWS:,} evenly spaced rows."
    if verdict.code not in ("unrelated", "alike", "alternating"):
        return
    if needs_breusch_godfrey(model):
        why = "an earlier value of Y as a term" if lags_of_y(model) else "groups"
        yield f"The test is Breusch-Godfrey, since Durbin-Watson is not valid with {why}."
    elif verdict.bounds:
        yield _against_bounds(verdict.statistic, *verdict.bounds, alpha)
    else:
        yield f"For that side, {p_equals(1 - (verdict.p_value or 0))}."
    # For residuals that are alike, the advice says as much.
    if not model.design.time.is_known and verdict.code != "alike":
        yield "Row order matters: this check is for data in time order."


def _against_bounds(d: float, lower: float, upper: float, alpha: float) -> str:
    places = 3 if upper - lower > 0.002 else 6
    low, high, own = (f"{value:.{places}f}" for value in (lower, upper, d))
    start = f"With dL = {low} and dU = {high} (one-sided, alpha = {alpha:.10g}), d = {own}"
    if lower <= d <= upper:
        return f"{start} lies between them, where the tables cannot decide; the p-value does."
    return f"{start} is {'below dL' if d < lower else 'above dU'}."


def check_flags(
    model: FittedModel, checks: list[Check], has_odd_rows: bool = False
) -> Iterator[Flag]:
    """The checks as flags. Only a model that passes them all, with no odd row, is called OK."""
    failed = [check for check in checks if check.result in ("Caution", "Problem")]
    untested = [check.assumption.lower() for check in checks if check.result == "No verdict"]
    yield from (_flag(model, check) for check in failed)
    if any(check.verdict.code in ("too few rows", "exact") for check in checks):
        yield Flag("Note", "The residuals cannot be checked.")
    elif failed:
        return
    elif untested:
        yield Flag("Note", f"No verdict on {listed(untested)}. The other tests found no fault.")
    else:
        yield Flag("Note" if has_odd_rows else "OK", "The tests of the assumptions found no fault.")


def _flag(model: FittedModel, check: Check) -> Flag:
    level: Level = "Problem" if check.result == "Problem" else "Caution"
    if check.verdict.code == "dropped":
        return Flag(level, redundancy(model), REDUNDANT)
    columns = listed([model.names[at] for at in check.verdict.columns], most=3)
    text = ON_THE_FIRST_SCREEN[check.verdict.code].format(columns=columns)
    if check.assumption == "Independence" and not model.design.time.is_known:
        text = f"{text.removesuffix('.')}, in row order."
    return Flag(level, text, COLLINEAR if check.assumption == "Collinearity" else "")


def check_columns(checks: list[Check]) -> list[Column]:
    return [
        Column("Assumption", [check.assumption for check in checks], "label"),
        Column("Test", [check.test for check in checks], "label"),
        Column("Statistic", [check.verdict.statistic for check in checks], "statistic"),
        g.P_VALUE.column([check.verdict.p_value for check in checks]),
    ]


def verdict_column(checks: list[Check]) -> Column:
    results = [check.result for check in checks]
    cells = [Cell(result, level=None if result == "No verdict" else result) for result in results]
    return Column("Verdict", cells, "data")


@cell_function(allows=LEAST_SQUARES)
def REG_DW(model: FittedModel) -> float:
    """The Durbin-Watson statistic, for rows in time order. REG_ASSUMPTIONS gives dL, dU and p."""
    return time_statistic(model)


@cell_function(allows=LEAST_SQUARES)
def REG_ASSUMPTIONS(model: FittedModel, alpha: Alpha = USUAL_LEVEL) -> Table:
    """Checks linearity, independence, normality, even spread and collinearity, each with a verdict
    and what to try."""
    checks = written_checks(model, verdicts(model, alpha), alpha)
    words = [
        Column("Verdict", [f"{check.result}: {check.reason}" for check in checks], "label"),
        Column("What to try", [" ".join(check.advice) for check in checks], "label"),
    ]
    return Table(None, [*check_columns(checks), *words])
