"""Reads the cells of new values as their column was read, and changes given for themselves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlreg.data.cells import Floats, cell_column
from xlreg.data.fields import Field
from xlreg.data.names import suggestion
from xlreg.data.numbers import number_readings
from xlreg.data.value_rules import read_column
from xlreg.data.values import TypedColumn
from xlreg.design.coding import Category
from xlreg.design.design import Design
from xlreg.design.evaluation import evaluate
from xlreg.design.terms import Change, Difference, Input, Variable, inputs_of, label
from xlreg.errors import XlregError
from xlreg.loading import on_demand
from xlreg.phrases import quoted
from xlreg.writing.dates import input_format

_FAR_OFF = 10
_period_values: Callable[..., Floats] = on_demand("xlreg.data.time.timeline:period_values")
_date_values: Callable[..., Floats] = on_demand("xlreg.data.time.timeline:date_values")


def new_values(
    design: Design, source: Input, new: Field, category: Category | None = None
) -> Floats:
    """Numbers, or the codes of the input's levels. `category` is for one that the model lacks."""
    category = category or design.categories.get(source)
    others = [source.field] if source.field else []
    new = new.like(source.field or design.y_field)
    known = design.dataset.columns.get((source.field, "x")) if source.field else None
    if known and known.calendar and category is None:
        return _period_values(known, new)
    column = read_column(new, others, as_levels=category is not None)
    column.refuse_errors()
    if column.levels is None:
        if new.cells.texts is not None and any("%" in (text or "") for text in new.cells.texts):
            column = replace(column, values=_one_by_one(new, others))
        if input_format(design, source) != "data":
            return _date_values(column, design.inputs.values[source])
        if new.cells.decimal and source.field and source in design.inputs.values:
            _check_separators(column, design.inputs.values[source])
        return column.values
    codes = np.full(len(column.values), np.nan)
    for index, level in enumerate(column.levels):
        at = column.values == index
        place = f"{quoted(level)} in {new.cell(int(at.argmax()))}"
        if category is None:
            raise XlregError(f"{source.name} needs a number to forecast from, not {place}.")
        if (code := category.code(level)) is None:
            hint = suggestion(level, category.levels.values())
            raise XlregError(f"The data has no {category.name} of {place}. {hint}", "#N/A")
        codes[at] = code
    return codes


def _one_by_one(new: Field, others: Sequence[Field]) -> Floats:
    """Cases are no column of data, in which a 3 among percentages would be 3%."""
    cells = (new.take(np.array([case])) for case in range(len(new)))
    return np.concatenate([read_column(cell, others).values for cell in cells])


def _check_separators(typed: TypedColumn, fitted: Floats) -> None:
    """Refuses a typed 1,500 that is far off the data, if its other reading is nearer."""
    sizes = np.abs(fitted)

    def times_off(value: float) -> float:
        return float(max(sizes.min() / abs(value), abs(value) / (sizes.max() or 1.0), 1.0))

    for row, value in enumerate(typed.values.tolist()):
        text = str(typed.field.cells.value(row))
        for other in filter(None, number_readings(text)):
            if times_off(value) > max(times_off(other), _FAR_OFF):
                raise XlregError(
                    f"{quoted(text)} for {typed.field.name} could be {value:.15g} or {other:.15g}. "
                    "Type one of those, or put a semicolon between two values."
                )


def _changes(design: Design) -> dict[Field, Change | Difference]:
    """The terms that are a change in a column which nothing else in the model reads."""
    every = (design.response, *design.model.terms)
    return {
        term.inner.field: term
        for term in design.model.terms
        if isinstance(term, Change | Difference) and isinstance(term.inner, Variable)
        if sum(term.inner.field in (s.field for s in inputs_of(each)) for each in every) == 1
    }


def from_change(
    design: Design, name: str, new: Field, given: Mapping[Input, Field]
) -> dict[Input, Field]:
    """The column's earlier and later values that make the term of that name what `new` says."""
    for field, term in _changes(design).items():
        now, before = Input(field), Input(field, term.periods)
        if label(term) == name and not given.keys() & {now, before}:
            typed = read_column(new.like(field))
            if typed.levels is not None:
                raise XlregError(f"{name} needs a number to forecast from.")
            latest = design.inputs.values[now][design.time.periods.argmax()]
            later = (
                latest * (1 + typed.values) if isinstance(term, Change) else latest + typed.values
            )
            return {now: _cells(now, new, later), before: _cells(before, new, later * 0 + latest)}
    return {}


def _cells(source: Input, new: Field, values: Floats) -> Field:
    cells = [None if value != value else value for value in values.tolist()]
    return Field(source.name, source.name, cell_column(cells, new.cells.origin))


def check_not_changes(design: Design, given: Mapping[Input, Field]) -> None:
    """A value with no name is the column's own. Refuses one that looks more like its change."""
    for field, term in _changes(design).items():
        if (source := Input(field)) not in given or Input(field, term.periods) in given:
            continue
        values = new_values(design, source, given[source])
        own, change = (
            np.abs(values - np.clip(values, known.min(), known.max()))
            for known in (design.inputs.values[source], evaluate(term, design.inputs).high)
        )
        if (change < own).any():
            value = f"{values[np.argmax(change < own)]:.10g}"
            raise XlregError(
                f"{value} may be {label(term)}, or {field.name} itself. Give it under one of those "
                f"headings, or type {label(term)}={value}."
            )
