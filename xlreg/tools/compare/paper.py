"""The report that compares models: their coefficients as papers print them, and their tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xlreg.catalogue.request import Request
from xlreg.design.terms import label
from xlreg.errors import XlregError
from xlreg.model.fitted import INTERCEPT, FittedModel
from xlreg.phrases import listed
from xlreg.sheet import (
    PARAGRAPH_COLUMNS,
    Block,
    Cell,
    Chapter,
    Column,
    Document,
    Flag,
    Overview,
    Table,
    Text,
    cell_at,
)
from xlreg.stats.inference import coefficients
from xlreg.tools.compare import COMPARISON, MODEL
from xlreg.tools.compare.comparison import (
    best_models,
    comparison_warnings,
    extra_slopes,
    judged_columns,
    nested_test,
    on_same_rows,
    rules_for,
    verdict,
)
from xlreg.tools.hypotheses.written import all_zero
from xlreg.tools.regression.notes import base_notes, kind_flags
from xlreg.writing.reading import shared_reading, source_note

_ACROSS = PARAGRAPH_COLUMNS - 1
_STARS = (0.10, 0.05, 0.01)
_KEY = (
    "Standard errors are in parentheses. * is p < 0.10, ** is p < 0.05, and *** is p < 0.01. "
    "The best by each criterion is shaded."
)


def comparison_report(
    models: Sequence[FittedModel], texts: Sequence[str], alpha: float, source: str
) -> Document:
    columns = judged_columns(models)
    best, title = best_models(models, columns), rules_for(models[0]).test_name
    rows = [*_coefficient_rows(models), *(_figure_row(each, best) for each in columns)]
    head: list[Block] = [Text("MODELS COMPARED"), *_tables(rows, len(models)), Text(None, [_KEY])]
    reading = shared_reading([model.design for model in models])
    lines = [f"Model {number}: {text}" for number, text in enumerate(texts, 1)]
    flags = [
        *reading.flags,
        *kind_flags(models[0]),
        *(Flag("Caution", each) for each in comparison_warnings(models)),
    ]
    is_short = bool(reading.rows.left_out)
    notes = [
        f"Every model is fitted to the same {models[0].fit.observations:,} rows"
        + ": those that all of them can use" * is_short
        + ".",
        *reading.notes,
        *dict.fromkeys(note for model in models for note in _notes(model)),
        source,
    ]
    chapters = [
        Chapter(f"{title}S", list(_tests(models, alpha))),
        Chapter("NOTES", [Text("NOTES", notes)]),
    ]
    overview = Overview([*lines, *verdict(best)], flags)
    return Document(
        COMPARISON.title, Chapter("MODELS COMPARED", head), overview, chapters, reading.rows
    )


Row = tuple[Cell, Sequence[Cell]]


def _coefficient_rows(models: Sequence[FittedModel]) -> Iterator[Row]:
    yield Cell("Y"), [Cell(model.design.y_name) for model in models]
    printed = list(map(_printed, models))
    names = dict.fromkeys(name for each in printed for name in each)
    for name in sorted(names, key=lambda name: name != INTERCEPT):
        pairs = [each.get(name, (Cell(None), Cell(None))) for each in printed]
        yield Cell(name), [estimate for estimate, _ in pairs]
        yield Cell(None), [error for _, error in pairs]


def _printed(model: FittedModel) -> dict[str, tuple[Cell, Cell]]:
    table = coefficients(model.fit, 0.95)
    figures = zip(table.estimate.tolist(), table.std_error.tolist(), table.p_value, strict=True)
    cells = [
        (
            Cell(estimate, around=("", "*" * sum(p < level for level in _STARS))),
            Cell(error, around=("(", ")")),
        )
        for estimate, error, p in figures
    ]
    return dict(list(zip(model.names, cells, strict=True))[not model.fit.intercept :])


def _figure_row(column: Column, best: dict[Column, int]) -> Row:
    cells = [
        replace(
            cell_at(column, at),
            format=column.format,
            level="OK" if best.get(column) == at else None,
        )
        for at in range(len(column.cells))
    ]
    return Cell(column.heading, meaning=column.meaning), cells


def _tables(rows: Sequence[Row], count: int) -> Iterator[Table]:
    labels = Column(None, [name for name, _ in rows], "label")
    columns = [Column(f"Model {at + 1}", [cells[at] for _, cells in rows]) for at in range(count)]
    for start in range(0, count, _ACROSS):
        yield Table(None, [labels, *columns[start : start + _ACROSS]])


def _tests(models: Sequence[FittedModel], alpha: float) -> Iterator[Block]:
    rules = rules_for(models[0])
    tests = [test for at in range(len(models)) if (test := nested_test(models, at, alpha))]
    if not tests:
        reason = (
            "There is no test, because no model holds every term of another that has the same Y. "
            "Compare them by the criteria."
        )
        yield Text(f"{rules.test_name}S", [reason])
    for test in tests:
        small, large, outcome = models[test.small], models[test.large], test.outcome
        extra = extra_slopes(small, large)
        added = listed(
            list(dict.fromkeys(label(large.design.columns[at - 1].term) for at in extra))
        )
        first, second = f"Model {test.small + 1}", f"Model {test.large + 1}"
        null = f"in the population, {second} fits no better than {first}"
        alternative = f"{second} fits the population better than {first}"
        if len(extra) == outcome.df[0]:
            null, _ = all_zero(f"population coefficient of {added} in {second}", len(extra))
        written = rules.written(null, alternative, outcome)
        yield from written.blocks(
            f"{rules.test_name}: {second} against {first}", [rules.working(small, large)]
        )


def _notes(model: FittedModel) -> Iterator[str]:
    yield from rules_for(model).notes(model)
    yield from base_notes(model.design)
    if not model.fit.kept[1:].all():
        yield "A column that repeats earlier ones, or does not vary, is left out and shows #N/A."


def comparison_document(request: Request) -> Document:
    if len(texts := request[MODEL]) < 2:
        raise XlregError(
            'Give two models or more to compare, each by its terms, such as "Price" and '
            '"Price, Price^2".'
        )
    models = on_same_rows(request.model, texts)
    first, *others = (model.design for model in models)
    source = source_note(first, request.source, others)
    return comparison_report(models, texts, request.alpha, source)
