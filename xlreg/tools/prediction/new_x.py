"""Works out which of the user's new values belongs to which input, and makes cases of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlreg import limits
from xlreg.catalogue.request import AHEAD
from xlreg.catalogue.sections import Job, once_per_job
from xlreg.data.cells import CellColumn, Indices, Origin, cell_column, rectangles
from xlreg.data.fields import Field
from xlreg.data.headings import is_label
from xlreg.data.names import folded, suggestion
from xlreg.data.numbers import is_value, number_readings
from xlreg.data.value_rules import read_column
from xlreg.design.design import Design
from xlreg.design.terms import PERIOD, Change, Difference, Input, Season, label
from xlreg.errors import XlregError
from xlreg.phrases import counted, listed, quoted
from xlreg.tools.prediction import PREDICT
from xlreg.tools.prediction.cases import Cases, cases_of
from xlreg.tools.prediction.new_values import check_not_changes, from_change, new_values

# A comma starts a new pair only if an "=" comes before the next comma, bar one inside parentheses.
_BETWEEN_PAIRS = re.compile(r",(?![^(\[=]*[)\]])(?=(?:[^,=(\[]|\([^)=]*\)|\[[^\]]*\])+=)")

# A square or a log that was worked out by hand is rounded.
_ROUNDING = 1e-3


def cases_from_range(design: Design, new_x: object, ahead: bool = False) -> Cases:
    """One case to a row: under headings, or in the order of known_x's columns.

    With `ahead`, the cases are the values for coming periods, whatever the model's terms.
    """
    areas = rectangles(new_x, "new_x")
    widths = _layouts(design)
    across = False
    if len(areas) == 1 and areas[0].height in widths:
        across = areas[0].width not in widths or design.y_field.cells.origin.across
    strips = [strip for area in areas for strip in area.columns(across)]
    if len(areas) == 1 and areas[0].height <= limits.MODEL_COLUMNS:
        # Headings say which way the cases run, whatever the range's shape.
        ways = (areas[0].columns(way) for way in (False, True) if not way or areas[0].width > 1)
        strips = next((way for way in ways if _names_inputs(design, way)), strips)
    filled = [np.flatnonzero(strip.filled()) for strip in strips]
    count = max((int(rows[-1]) + 1 for rows in filled if len(rows)), default=0)
    headed = _names_inputs(design, strips)
    if count <= headed:
        raise XlregError("new_x is empty. Give the X values to forecast from.", "#N/A")
    named = [(str(s.value(0)), s.cut(1, count)) for s in strips if headed and s.value(0)]
    if headed:
        return _by_name(design, named, ahead)
    return _by_position(design, [strip.cut(0, count) for strip in strips], ahead)


def cases_from_text(design: Design, texts: Sequence[str], ahead: bool = False) -> Cases:
    """Cases such as "Size=1900, Age=10", or the values alone; semicolons separate cases."""
    cases = [case.strip() for text in texts for case in text.split(";") if case.strip()]
    if not cases:
        raise XlregError("There are no X values to predict. Type them as NAME=VALUE.")
    single = _layouts(design).get(1, ()) if len(_typed_inputs(design)) == 1 else ()
    is_named = any("=" in case for case in cases)
    if single:
        cases = [each for case in cases for each in _values_of_one_x(case, single[0].name)]
    if single and is_named:
        name = next(_pairs(case) for case in cases if "=" in case).popitem()[0]
        cases = [case if "=" in case else f"{name}={case}" for case in cases]
    if not is_named:
        rows = [[case] if single else case.split(",") for case in cases]
        if len(set(map(len, rows))) > 1:
            raise XlregError("Each case to predict needs the same number of values.")
        columns = zip(*rows, strict=True)
        return _by_position(design, [_typed(cells, at) for at, cells in enumerate(columns)], ahead)
    pairs = [_pairs(case) for case in cases]
    if any(each.keys() != pairs[0].keys() for each in pairs):
        raise XlregError("Each case to predict must name the same X columns.")
    named = [(name, _typed([each[name] for each in pairs], n)) for n, name in enumerate(pairs[0])]
    return _by_name(design, named, ahead)


def _values_of_one_x(text: str, name: str) -> list[str]:
    """A comma may be part of the value, as in 1,900 or March 1, 2024."""
    if "=" in text:
        return [text]
    point, comma = number_readings(text)
    if point is None and comma is not None and abs(comma) >= 1:
        raise XlregError(
            f"{quoted(text)} may be one value or two. Write {name}={text} for one, "
            "or put a semicolon between two."
        )
    return [text] if is_value(text) else text.split(", ")


def _pairs(case: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in _BETWEEN_PAIRS.split(case) if case.count("=") > 1 else [case]:
        name, equals, value = pair.rpartition("=")
        if not equals or not value.strip():
            raise XlregError(f"{quoted(pair)} is not NAME=VALUE, as in Size=1900, Age=10.")
        if re.fullmatch(r"(?:19|20)\d\d, ?\d{4}", value.strip()):
            raise XlregError(f"{quoted(pair)} has two years. Put a semicolon between cases.")
        if folded(name) in pairs:
            raise XlregError(f"{quoted(name)} is given twice. Put a semicolon between cases.")
        pairs[folded(name)] = value.strip()
    return pairs


def _typed(cells: Sequence[str], column: int) -> CellColumn:
    return cell_column(cells, Origin(0, column, owner="the values to predict"), ".")


def _typed_inputs(design: Design) -> list[Input]:
    """A season follows from the period."""
    return [each for each in design.of_x if not isinstance(each.origin, Season)] or [PERIOD]


def _layouts(design: Design) -> dict[int, Sequence[Input]]:
    """What unheaded columns mean, by how many there are. Later entries win."""
    roles, inputs = design.roles, _typed_inputs(design)
    read = [each.field for each in design.of_x]
    if roles.x_is_selected and not all(map(design.y_field.has_cells_of, roles.x)):
        used = [Input(field) for field in roles.x if field in read]
        layouts = (inputs, used, [Input(field) for field in roles.x])
        return {len(layout): layout for layout in layouts if layout}
    used = [Input(field) for field in dict.fromkeys(read) if field and field is not design.y_field]
    return {len(layout): layout for layout in (used, inputs) if layout}


def _by_position(design: Design, strips: Sequence[CellColumn], ahead: bool) -> Cases:
    if (layout := _layouts(design).get(len(strips))) is None:
        names = listed([source.name for source in _typed_inputs(design)])
        raise XlregError(
            f"Each case to forecast has {counted(len(strips), 'value')}, "
            f"but the model needs {names}."
        )
    given = {s: Field(s.name, s.name, strip) for s, strip in zip(layout, strips, strict=True)}
    if design.is_in_time:
        from xlreg.tools.prediction.placing import time_or_period

        given = {time_or_period(design, source, new): new for source, new in given.items()}
        check_not_changes(design, given)
    return given_cases(design, given, ahead)


def _by_name(design: Design, named: Sequence[tuple[str, CellColumn]], ahead: bool) -> Cases:
    columns = {folded(column.name): at for at, column in enumerate(design.columns)}
    given: dict[Input, Field] = {}
    derived = {}
    for name, strip in named:
        if source := _input_named(design, name):
            if source in given:
                raise XlregError(f"{source.name} is given twice for each forecast. Give it once.")
            given[source] = Field(source.name, source.name, strip)
        elif folded(name) in columns:
            derived[columns[folded(name)]] = Field(name, name, strip)
        else:
            hint = suggestion(name, [each.name for each in design.of_x])
            raise XlregError(f"The model has no X named {quoted(name)}. {hint}", "#NAME?")
    for at, new in () if ahead else derived.items():
        given |= from_change(design, design.columns[at].name, new, given)
    if not given:
        raise XlregError(
            f"Give a value of {listed([s.name for s in design.of_x])} to forecast from."
        )
    cases = given_cases(design, given, ahead)
    for at, new in derived.items():
        check_derived(design, cases, at, new)
    return cases


def _input_named(design: Design, name: str) -> Input | None:
    def key(text: str) -> str:
        return folded(text).replace(" ", "").removesuffix("()")

    field = design.roles.field(name) or design.roles.field(name.strip().strip("[]"))
    in_time = [source for source in design.inputs.values if source.is_in_time]
    for source in (*in_time, PERIOD) if in_time else ():
        names = [source.name]
        if source in design.categories and not field:
            names.append(design.categories[source].name)
        if key(name) in map(key, names) and not (field and source in design.categories):
            return source
    beside = (each for each in design.roles.beside if folded(each.name) == folded(name))
    if field := field or next(beside, None):
        return Input(field)
    return PERIOD if in_time and key(name) == "period" else None


def _names_inputs(design: Design, strips: Sequence[CellColumn]) -> bool:
    first = [value for strip in strips if len(strip) and (value := strip.value(0)) is not None]
    if not all(is_label(value) for value in first):
        return False
    levels = design.categories.values()
    names = [str(name) for name in first if all(each.code(str(name)) is None for each in levels)]
    changes = {folded(label(t)) for t in design.model.terms if isinstance(t, Change | Difference)}
    return any(_input_named(design, name) or folded(name) in changes for name in names)


def given_cases(design: Design, given: Mapping[Input, Field], ahead: bool) -> Cases:
    """A column among `given` is named without as_levels, however the model reads it."""
    count = len(next(iter(given.values())).cells)
    y = Input(design.y_field)
    wanted = [each for each in (*design.of_x, *design.of_y) if replace(each, as_levels=False) != y]
    filled = {source: new for source, new in given.items() if new.cells.filled().any()}
    own = {
        source: new
        for source in wanted
        if (new := given.get(source) or given.get(replace(source, as_levels=False)))
    }
    if design.is_in_time or ahead:
        from xlreg.tools.prediction.future import cases_in_time

        cases, used = cases_in_time(design, filled, own, count, ahead)
    else:
        for source in (each for each in design.of_x if each not in own):
            raise XlregError(f"Give a value of {source.name} to forecast from.")
        values = {source: new_values(design, source, new) for source, new in own.items()}
        cases, used = cases_of(design, values, own), []
    if not cases.possible.any():
        empty = (source for source, values in cases.values.items() if np.isnan(values).any())
        name = next(empty, design.of_x[0]).name
        raise XlregError(f"There is no value of {name} to forecast from.", "#N/A")
    unused = [s.name for s, new in filled.items() if s not in used and new not in own.values()]
    _check_unused(design, given, unused, len(unused) == len(filled))
    return replace(cases, unused=tuple(unused))


def _check_unused(
    design: Design, given: Mapping[Input, Field], unused: list[str], are_all: bool
) -> None:
    """Whole rows of known_x are let through, so that one range of cases serves several models."""
    roles = design.roles
    if not unused:
        return
    if are_all:
        needed = [source.name for source in design.of_x]
        raise XlregError(
            f"The values to forecast from are none that the model uses. Give {listed(needed)} "
            f"under {'those headings' if len(needed) > 1 else 'that heading'}."
        )
    if not (roles.x_is_selected and all(Input(field) in given for field in roles.x)):
        raise XlregError(
            f"The model does not use {listed(unused)}, so a value of that would not change the "
            "forecast. Leave it out, or add it to the model."
        )


def check_derived(design: Design, cases: Cases, column: int, new: Field) -> None:
    """A term such as Age^2 is worked out from Age. A value given for it must agree."""
    typed, own = read_column(new).values[cases.complete], cases.x.high[:, column]
    if (differs := ~np.isnan(typed) & ~np.isclose(typed, own, _ROUNDING, 0)).any():
        at = int(differs.argmax())
        raise XlregError(
            f"{design.columns[column].name} is given as {typed[at]:.10g}, but the other values "
            f"make it {own[at]:.10g}. Leave it out: it is worked out for you."
        )


def cases_in_table(design: Design, feed: bool = False) -> tuple[Indices, Cases]:
    """The table's rows that have X but no Y, less any at a level that the fit has not seen.

    With `feed`, they include those that need the forecast for an earlier row.
    """
    rows = design.rows.to_forecast
    if feed and design.is_in_time:
        from xlreg.tools.prediction.future import cases_in_rows

        return cases_in_rows(design, rows)
    values = design.inputs_at(rows).values
    known = [np.isin(values[each], list(c.levels)) for each, c in design.categories.items()]
    rows = rows[np.logical_and.reduce([*known, *(~np.isnan(values[s]) for s in design.of_x)])]
    values = design.inputs_at(rows).values
    cells = {
        source: source.field.take(rows) for source in design.of_x if source.field and not source.lag
    }
    return rows, cases_of(
        design, {each: values[each] for each in (*design.of_x, *design.of_y)}, cells
    )


@once_per_job
def typed_cases(job: Job) -> Cases | None:
    """The X values that the user typed."""
    if not (texts := job.request[PREDICT]):
        return None
    return cases_from_text(job.model.design, texts, bool(job.request[AHEAD]))
