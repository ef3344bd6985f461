"""What each coefficient says, in the words of the textbooks, and with no claim of a cause."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from xlreg.design.design import Design
from xlreg.design.terms import (
    LOG_UNITS,
    Change,
    Difference,
    Function,
    Input,
    Lag,
    Trend,
    Variable,
    label,
)
from xlreg.model.fitted import FittedModel
from xlreg.model.surface import Factor, Key, TermGroup, is_yes_or_no, term_groups
from xlreg.phrases import capitalized, counted, listed
from xlreg.tools.explain.readings import At, Constant, Crossing, Curve, Effect, Gap, Slope, readings
from xlreg.writing.cautions import Rival, rivals
from xlreg.writing.dates import term_format, value_text
from xlreg.writing.wording import correlation, figure, p_equals

_YEARS = range(1800, 2200)

# Beyond this the exponential would overflow, and a percentage would mean nothing to a reader.
_LARGEST_LOG_CHANGE = 20
_MOST_GAPS = 12


def predicted_y(design: Design) -> str:
    """Such as "predicted Price". A logged Y is spoken of in its own units."""
    if is_yes_or_no(design.y):
        return f"the predicted probability that {design.y_name} is 1"
    match design.response:
        case Difference(Variable() as inner, periods) | Change(Variable() as inner, periods):
            return f"the predicted change in {label(inner)}" + f" over {periods} periods" * (
                periods > 1
            )
    return f"predicted {label(design.logged_y.inner) if design.logged_y else design.y_name}"


def _is_dated(design: Design, key: Key) -> bool:
    return isinstance(key, Variable) and term_format(design, key) != "data"


def natural_step(design: Design, key: Key) -> tuple[str, float]:
    """A natural step in a term, and by how much it moves the term."""
    match key:
        case Function(name, inner) if name in LOG_UNITS:
            return f"for each 1% rise in {label(inner)}", math.log(1.01) / LOG_UNITS[name]
        case Change():
            return f"for each extra percentage point of {label(key)}", 0.01
        case Trend():
            return "from each period to the next", 1.0
        case Lag(inner, periods) if not isinstance(inner, Trend):
            words, size = natural_step(design, inner)
            return f"{words} {counted(periods, 'period')} earlier", size
        case Variable() if _is_dated(design, key):
            return f"for each day that {label(key)} is later", 1.0
    return f"for each extra unit of {key.name if isinstance(key, Input) else label(key)}", 1.0


def round_step(design: Design, factor: Factor) -> float:
    """A power of ten near the factor's SD, or 1 where its natural step is no plain unit."""
    is_plain = isinstance(factor.key, Variable) and not _is_dated(design, factor.key)
    size = float(np.abs(factor.values).max())
    deviation = size * float((factor.values / size).std()) if is_plain and size else 0.0
    return 10.0 ** math.floor(math.log10(deviation)) if deviation else 1.0


def value_of(design: Design, factor: Factor, value: float) -> str:
    """As a date or a year if it is one, and with digits enough to place it within the data."""
    key, values = factor.key, factor.values
    if isinstance(key, Variable):
        column = design.sources.get(source := Input(key.field))
        if _is_dated(design, key) or (column and column.calendar):
            return value_text(design, source, round(value))
    if int(values.min()) in _YEARS and int(values.max()) in _YEARS and not (values % 1).any():
        return f"{value:.1f}".removesuffix(".0")
    if abs(value) < 1e-9 * np.ptp(values):
        return "0"
    places = math.log10(abs(value) / (float(np.ptp(values)) or 1) or 1)
    return figure(value, 4 + max(0, math.floor(places)))


def slope_sentences(regression: FittedModel, alpha: float) -> Iterator[str]:
    every = term_groups(regression)
    writer = Writer(regression, alpha, len(every) > 1, rivals(regression, alpha))
    for term_group in every:
        yield from writer.term_group(term_group)


def _base(factor: Factor) -> str:
    return next(iter(factor.levels.values()))


@dataclass(frozen=True)
class Writer:
    regression: FittedModel
    alpha: float
    has_others: bool
    rivals: Mapping[int, Rival]

    def term_group(self, term_group: TermGroup) -> Iterator[str]:
        yield from self.handmade(term_group)
        if not (found := readings(self.regression, term_group)):
            columns = [self.regression.design.columns[at - 1] for at in term_group.formulas]
            names = listed(list(dict.fromkeys(label(column.term) for column in columns)))
            yield (
                f"The coefficients of {names} must be read together, not one at a time. "
                "Compare forecasts to see what they say."
            )
        gaps = [each for each in found if isinstance(each, Gap) and not each.at]
        if len(gaps) > _MOST_GAPS:
            found = [pick(gaps, key=lambda gap: gap.effect.amount) for pick in (max, min)]
            yield (
                f"{gaps[0].factor.name} has {len(gaps)} levels besides {_base(gaps[0].factor)}. "
                "The highest and the lowest follow, and the others are read in the same way."
            )
        for reading in found:
            match reading:
                case Slope():
                    yield self.slope(reading) + self.rivalry(term_group)
                case Gap():
                    yield self.gap(reading) + self.rivalry(term_group)
                case Curve():
                    yield self.curve(reading)
                case Constant(factor, level, amount):
                    where = f"{factor.name} is {factor.levels[level]}"
                    yield f"Where {where}, the constant term is {figure(amount)}."
                case Crossing(effect):
                    yield self.crossing(effect)

    def crossing(self, effect: Effect) -> str:
        return (
            f"For {self.regression.design.y_name}, each of those two slopes "
            f"{'rises' if effect.amount > 0 else 'falls'} by {figure(abs(effect.amount))} for "
            f"each extra unit of the other variable{self.verdict(effect)}."
        )

    def handmade(self, term_group: TermGroup) -> Iterator[str]:
        names = {factor.key: factor.name for factor in term_group.factors}
        for at, formula in term_group.formulas.items():
            if formula.is_handmade:
                parts = list(dict.fromkeys(names[key] for key in formula.keys))
                made = "by squaring" if len(parts) == 1 else "by multiplying"
                yield (
                    f"{self.regression.names[at]} is worked out "
                    f"{made if formula.value else 'from'} {listed(parts)}, so it cannot be held "
                    f"constant while {listed(parts, joiner='or')} changes."
                )

    @property
    def subject(self) -> str:
        return predicted_y(self.regression.design)

    def value(self, factor: Factor, value: float) -> str:
        return value_of(self.regression.design, factor, value)

    def step(self, factor: Factor) -> tuple[str, float]:
        """Where a whole unit is more than the data covers, a part of one."""
        design = self.regression.design
        if np.ptp(factor.values) < 1 and (size := round_step(design, factor)) < 1:
            return f"for each extra {figure(size)} of {factor.name}", size
        return natural_step(design, factor.key)

    def opening(self, at: At | None = None) -> str:
        """Up to the verb: "Holding the other variables constant, predicted Price"."""
        clauses = ["holding the other variables constant"] * self.has_others
        if at:
            value = (
                at.factor.levels.get(at.value)
                or f"at its mean of {self.value(at.factor, at.value)}"
            )
            clauses.insert(0, f"where {at.factor.name} is {value}")
        text = ", ".join([*clauses, self.subject])
        return capitalized(text)

    def size(self, amount: float) -> str:
        """In percent where Y is logged."""
        if isinstance(self.regression.design.response, Change):
            return f"{figure(100 * abs(amount))} percentage points"
        if not (response := self.regression.design.logged_y):
            return figure(abs(amount))
        growth = amount * LOG_UNITS[response.name]
        if abs(growth) < _LARGEST_LOG_CHANGE:
            return f"{figure(abs(100 * math.expm1(growth)), 3)}%"
        return f"{figure(abs(amount))} in its logarithm"

    def change(self, factor: Factor, slope: float) -> str:
        words, step = self.step(factor)
        if not slope:
            return f"stays the same {words}"
        return f"{'rises' if slope > 0 else 'falls'} by {self.size(slope * step)} {words}"

    def verdict(self, effect: Effect) -> str:
        """With one X column the model's own test has said it already."""
        if math.isnan(p := effect.p_value) or self.regression.fit.df_regression == 1:
            return ""
        return f" ({'significant' if p < self.alpha else 'not significant'}, {p_equals(p)})"

    def comparison(self, noun: str, reading: Slope | Gap) -> str:
        if not (reading.at and reading.extra) or math.isnan(p := reading.extra.p_value):
            return ""
        differs, other = "differs" if p < self.alpha else "does not differ", reading.at.factor
        return (
            f" That {noun} {differs} significantly from the one where {other.name} is "
            f"{_base(other)} ({p_equals(p)})."
        )

    def rivalry(self, term_group: TermGroup) -> str:
        at, *others = term_group.formulas
        if others or not (rival := self.rivals.get(at)):
            return ""
        name, other = self.regression.names[at], self.regression.names[rival.at]
        return (
            f" But r is {correlation(rival.r)} between {name} and {other}, so the data can hardly "
            f"tell them apart: this does not show that {name} is unimportant."
        )

    def slope(self, reading: Slope) -> str:
        factor, effect = reading.factor, reading.effect
        change = f"{self.change(factor, effect.amount)}{self.verdict(effect)}"
        sentence = f"{self.opening(reading.at)} {change}.{self.comparison('slope', reading)}"
        response, term = self.regression.design.logged_y, factor.key
        if response and isinstance(term, Function) and term.name in LOG_UNITS:
            elasticity = effect.amount * LOG_UNITS[response.name] / LOG_UNITS[term.name]
            sentence += (
                f" The elasticity of {label(response.inner)} with respect to {label(term.inner)} "
                f"is {figure(elasticity)}."
            )
        return sentence

    def gap(self, reading: Gap) -> str:
        factor, amount = reading.factor, reading.effect.amount
        size = f"{self.size(amount)} {'higher' if amount > 0 else 'lower'}"
        return (
            f"{self.opening(reading.at)} is {size if amount else 'no higher'} where {factor.name} "
            f"is {factor.levels[reading.level]} than where {factor.name} is {_base(factor)}"
            f"{self.verdict(reading.effect)}.{self.comparison('gap', reading)}"
        )

    def curve(self, curve: Curve) -> str:
        factor, bend = curve.factor, curve.bend.amount
        name, low, high = factor.name, factor.values.min(), factor.values.max()
        if not bend:
            return f"The square of {name} adds nothing: the fit is a straight line in {name}."
        if low < curve.turn < high:
            before, after = ("falls", "rises") if bend > 0 else ("rises", "falls")
            shape = f"{before} until {name} is {self.value(factor, curve.turn)}, and then {after}"
        else:
            pace = "faster" if curve.turn <= low else "more slowly"
            shape = f"{'rises' if curve.slope > 0 else 'falls'} ever {pace} across the data"
        p, mean = curve.bend.p_value, self.value(factor, float(factor.values.mean()))
        tested = f" The bend is {'' if p < self.alpha else 'not '}significant ({p_equals(p)})."
        return (
            f"The fit is a curve in {name}, with no single slope. {self.opening()} {shape}. "
            f"Where {name} is at its mean of {mean}, it {self.change(factor, curve.slope)}."
            + tested
            * (not math.isnan(p))
        )
