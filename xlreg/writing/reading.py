"""What was read: where the data came from, and which rows were left out and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.data.cells import Indices
from xlreg.data.dataset import Dataset
from xlreg.data.fields import Field
from xlreg.data.rules import AS_ASKED
from xlreg.design.design import Design
from xlreg.phrases import counted, listed
from xlreg.sheet import Flag, RowsUsed

# The first screen has room for only so much.
_LONGEST_FLAG, _MOST_FLAGS = 100, 2


@dataclass(frozen=True)
class WhatWasRead:
    """`flags` open a report, and `notes` say the same in full."""

    flags: list[Flag]
    notes: list[str]
    rows: RowsUsed


def dataset_reading(dataset: Dataset, fitted: Indices, gaps: Mapping[str, Indices]) -> WhatWasRead:
    """`gaps` are observations that were not fitted, under a reason such as "no value of Sales"."""
    table = dataset.table
    # A total that the user has named is set aside under the same reason as an observation.
    asked = np.sort(np.append(dataset.excluded, dataset.set_aside.get(AS_ASKED, fitted[:0])))
    reasons = {**gaps, **dataset.set_aside, AS_ASKED: asked}
    left_out = [
        f"Left out {table.rows.name(rows)}: {why}." for why, rows in reasons.items() if len(rows)
    ]
    notes = [*dataset.notes, *left_out]
    count = f"Fitted {counted(len(fitted), table.rows.word)}"
    shown = [note for note in (*left_out, *dataset.notes) if len(note) <= _LONGEST_FLAG][
        :_MOST_FLAGS
    ]
    if len(shown) < len(notes):
        total = sum(map(len, reasons.values()))
        count += f", and left out {total:,}" * bool(total) + ". The notes say more"
    numbers = table.rows.numbers
    used = RowsUsed(
        numbers(fitted),
        {reason: numbers(rows) for reason, rows in reasons.items() if len(rows)},
        numbers(np.concatenate([fitted[:0], *dataset.set_aside.values()])),
        dataset.rules,
    )
    return WhatWasRead([Flag("Note", text) for text in (f"{count}.", *shown)], notes, used)


def design_reading(design: Design) -> WhatWasRead:
    return dataset_reading(design.dataset, design.rows.fitted, _gaps(design))


def shared_reading(designs: Sequence[Design]) -> WhatWasRead:
    """For models that are fitted to the same rows. A row is named once, for the first reason."""
    gaps: dict[str, Indices] = {}
    named = designs[0].rows.fitted[:0]
    for design in designs:
        for why, rows in _gaps(design).items():
            gaps[why] = np.union1d(gaps.get(why, named[:0]), np.setdiff1d(rows, named))
            named = np.union1d(named, rows)
    in_order = dict(sorted(gaps.items(), key=lambda each: each[1][:1].tolist()))
    return dataset_reading(designs[0].dataset, designs[0].rows.fitted, in_order)


def source_note(design: Design, source: str, others: Sequence[Design] = ()) -> str:
    """`source` is the name of the workbook or file. `others` are more models of the same table."""
    inputs = (each for model in (design, *others) for each in model.of_x)
    fields = list(dict.fromkeys(each.field for each in inputs if each.field))
    return located_source(design.y_field, fields, source)


def located_source(y_field: Field, fields: Sequence[Field], source: str) -> str:
    y, *x = map(_located, (y_field, *fields))
    sheet = y_field.cells.origin.sheet
    place = ", ".join(filter(None, [source, sheet and f"sheet {sheet}"]))
    return f"Source: {place}. " * bool(place) + f"Y is {y}." + f" X is {listed(x)}." * bool(x)


def _located(field: Field) -> str:
    if not (extent := field.extent()):
        return field.name
    return extent if field.heading is None else f"{field.name} ({extent})"


def _gaps(design: Design) -> dict[str, Indices]:
    rows = design.rows
    cells = [
        f"{error.partition(' ')[0]} in {column.field.cell(row)}"
        for column in dict.fromkeys(design.sources.values())
        for row, error in sorted(column.errors.items())[:10]
    ]
    return {
        f"no value of {_names_lacking(design)}": rows.missing,
        f"error values ({', '.join(cells[:10])})": rows.errors,
        "a weight of 0": rows.weightless,
        "no earlier value for the lag": rows.before_lag,
    }


def _names_lacking(design: Design) -> str:
    values = design.inputs_at(design.rows.missing).values
    names = [source.name for source in design.sources if np.isnan(values[source]).any()]
    return " or ".join(dict.fromkeys(names))
