"""The report that the fields ask for, and the rows that it leaves out."""

import json
from contextlib import suppress
from functools import lru_cache

import numpy as np

from xlreg import api
from xlreg.catalogue.files import file_table
from xlreg.data.cells import Indices
from xlreg.data.dataset import read_dataset
from xlreg.data.observations import AS_ASKED
from xlreg.data.row_questions import named_rows
from xlreg.design.design import build_design
from xlreg.errors import XlregError
from xlreg.hosts.page.fields import Choices
from xlreg.hosts.page.preview import LeftOut
from xlreg.hosts.page.source import Source
from xlreg.settings import Settings
from xlreg.sheet import Sheet
from xlreg.tools.live import LIVE
from xlreg.writing.reading import dataset_reading, design_reading


def report_of(source: Source, choices: Choices, live: bool = False) -> Sheet:
    entries = choices.entries | ({LIVE.name: True} if live else {})
    return _report(source, choices.report.command, choices.y, _x(choices), json.dumps(entries))


def _x(choices: Choices) -> tuple[str, ...]:
    return tuple(filter(None, [*choices.x, choices.more_terms]))


@lru_cache(maxsize=1)
def _report(source: Source, command: str, y: str, x: tuple[str, ...], entries: str) -> Sheet:
    return api.report_from_file(
        command, source.file, y, x, json.loads(entries), source.sheet or None
    )


def left_out(source: Source, choices: Choices, settings: Settings) -> LeftOut:
    """Until there is a model that can be read, only the rows that the user has named."""
    excluded = source.row_numbers[named_rows(source.table, settings)[0]]
    if choices.is_complete:
        with suppress(XlregError):
            reasons, set_aside = _left_out(source, choices.y, _x(choices), settings)
            return LeftOut(reasons, excluded, set_aside)
    return LeftOut({AS_ASKED: excluded}, excluded)


@lru_cache(maxsize=1)
def _left_out(
    source: Source, y: str, x: tuple[str, ...], settings: Settings
) -> tuple[dict[str, Indices], Indices]:
    table, settings = file_table(source.file, source.sheet or None, y, x, settings)
    if x:
        design = build_design(table, settings)
        dataset, reading = design.dataset, design_reading(design)
    else:
        dataset = read_dataset(table, [(table.y, False)], settings)
        reading = dataset_reading(dataset, dataset.observations, {})
    set_aside = np.concatenate([np.arange(0), *dataset.set_aside.values()])
    reasons = {reason: table.row_numbers(rows) for reason, rows in reading.left_out.items()}
    return reasons, table.row_numbers(set_aside)
