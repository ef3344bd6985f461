"""Each row's leverage and influence, and the rows that stand out."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from xlreg.catalogue.converters import USUAL_LEVEL
from xlreg.catalogue.functions import cell_function
from xlreg.data.cells import Indices
from xlreg.model.fitted import FittedModel
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Block, Column, Flag, Table, Text
from xlreg.stats.influence import (
    HIGHEST_LEVERAGE_CUT,
    LARGE_COOKS_D,
    LARGE_RESIDUAL,
    LEVERAGE_MULTIPLE,
    Influence,
    Unusual,
    find_unusual,
    influence,
    room,
)
from xlreg.writing import glossary as g
from xlreg.writing.wording import figure, sentence

_TITLE = "UNUSUAL ROWS"
# A flag has room to name only a few rows. The table grows only for outliers and influential rows.
_MOST_NAMED, _USUALLY_LISTED, _MOST_LISTED = 4, 10, 20
_NAMES = ("Outlier", "Large residual", "High leverage", "Influential")
# The text for every combination of flags, by its bits.
_FLAG_TEXTS = np.array(
    [
        ", ".join(name for bit, name in enumerate(_NAMES) if code >> bit & 1).capitalize()
        for code in range(2 ** len(_NAMES))
    ],
    dtype=object,
)


def unusual_row_blocks(model: FittedModel, rows: Influence, alpha: float) -> Iterator[Block]:
    marks = find_unusual(model.fit, rows, alpha)
    codes = _flag_codes(marks)
    flagged = np.flatnonzero(codes)
    if not len(flagged):
        none = (
            f"No row stands out: none has a studentized residual beyond ±{LARGE_RESIDUAL:g}, a "
            f"leverage above {figure(marks.leverage_cut, 3)} or a Cook's D above {LARGE_COOKS_D:g}."
        )
        yield Text(_TITLE, [none])
        return
    # Outliers and influential rows come first, and then the rest by Cook's D.
    urgent = (marks.outlier | marks.influential)[flagged]
    ranked = np.lexsort((-np.nan_to_num(rows.cooks_d[flagged], nan=np.inf), ~urgent))
    shown = np.sort(flagged[ranked[: np.clip(urgent.sum(), _USUALLY_LISTED, _MOST_LISTED)]])
    findings = list(_findings(model, rows, marks))
    if len(shown) < len(flagged):
        findings.append(
            f"Of {len(flagged):,} rows with a flag, the {len(shown)} that matter most are listed. "
            "REG_INFLUENCE gives every row."
        )
    yield Text(_TITLE, [" ".join(findings)])
    columns = [
        Column("Address", _addresses(model, shown), "label"),
        Column("Flags", _FLAG_TEXTS[codes[shown]].tolist(), "label"),
        *_figure_columns(rows, shown),
    ]
    yield Table(None, columns)
    yield Text(None, [_cut_offs(marks, alpha)])


def unusual_row_flags(model: FittedModel, rows: Influence, alpha: float) -> Iterator[Flag]:
    marks, design = find_unusual(model.fit, rows, alpha), model.design
    both = marks.outlier & marks.influential
    heavily = "and the fit depends heavily on"
    for mask, singular, plural in (
        (both, f"is an outlier, {heavily} it", f"are outliers, {heavily} them"),
        (marks.outlier & ~both, "is an outlier", "are outliers"),
        (marks.influential & ~both, "has a heavy influence on the fit", "have a heavy influence"),
    ):
        if count := int(mask.sum()):
            rows_named = design.table.rows.name(design.rows.fitted[mask])
            where = rows_named if count <= _MOST_NAMED else f"{count:,} rows"
            yield Flag(
                "Caution", sentence(f"{where} {singular if count == 1 else plural}"), rows_named
            )


def _flag_codes(marks: Unusual) -> NDArray[np.intp]:
    masks = (marks.outlier, marks.large, marks.high_leverage, marks.influential)
    return np.asarray(sum(mask << bit for bit, mask in enumerate(masks)), dtype=np.intp)


def _addresses(model: FittedModel, which: Indices) -> list[str]:
    """Each row's Y cell or, for data that is not on a sheet, its row number."""
    design = model.design
    table, rows = design.table, design.rows.fitted[which]
    if design.y_field.cells.origin.sheet is None:
        word = table.rows.word
        return [f"{word} {number}" for number in table.rows.numbers(rows).tolist()]
    return list(map(design.y_field.cell, rows.tolist()))


def _figure_columns(rows: Influence, which: slice | Indices) -> list[Column]:
    return [
        g.LEVERAGE.column(rows.leverage[which]),
        g.STUDENTIZED_RESIDUAL.column(rows.studentized[which]),
        g.DELETED_RESIDUAL.column(rows.deleted[which]),
        g.COOKS_D.column(rows.cooks_d[which]),
    ]


def _findings(model: FittedModel, rows: Influence, marks: Unusual) -> Iterator[str]:
    design = model.design
    decisive = np.isnan(room(rows.leverage))
    kinds = (
        (marks.outlier, "Y is further from the prediction than chance explains in {}."),
        (marks.influential, "The fit depends heavily on {}."),
        (
            decisive,
            "The leverage is 1 in {}: the fit passes through such a row whatever its Y, so it "
            "alone decides part of the model, and cannot be checked.",
        ),
    )
    for mask, words in kinds:
        if mask.any():
            yield words.format(design.table.rows.name(design.rows.fitted[mask]))
    if (marks.outlier | marks.influential).any():
        yield (
            "Check such a row for a mistake, and see how the result changes without it. Do not "
            "delete a correct value just because it is unusual."
        )
    else:
        which = "No other row" if decisive.any() else "No row"
        yield f"{which} is an outlier or influential, but a row with a flag is worth a look."


def _cut_offs(marks: Unusual, alpha: float) -> str:
    rule = f"{LEVERAGE_MULTIPLE} times the mean leverage"
    if marks.leverage_cut >= HIGHEST_LEVERAGE_CUT:
        rule += f", or at most {HIGHEST_LEVERAGE_CUT}"
    return (
        f"Cut-offs. Large residual: a studentized residual beyond ±{LARGE_RESIDUAL:g}, which about "
        "1 row in 20 has by chance. Outlier: a deleted residual beyond "
        f"±{figure(marks.outlier_cut)} "
        f"(Bonferroni's test at alpha = {alpha:.10g}). High leverage: above "
        f"{figure(marks.leverage_cut, 3)} ({rule}). Influential: Cook's D above {LARGE_COOKS_D:g}."
    )


@cell_function(allows=LEAST_SQUARES)
def REG_INFLUENCE(model: FittedModel) -> Table:
    """Each observation's leverage, studentized and deleted residuals and Cook's D, with flags for
    the unusual ones."""
    rows = influence(model.fit, model.weighted_residuals, model.leverage)
    codes = _flag_codes(find_unusual(model.fit, rows, USUAL_LEVEL))
    # Only a row with a flag is given its address.
    flagged, cells = np.flatnonzero(codes), np.full(len(codes), "", dtype=object)
    cells[flagged] = _addresses(model, flagged)
    columns = [
        g.OBSERVATION.column(model.design.rows.fitted + 1),
        *_figure_columns(rows, slice(None)),
        Column("Flags", _FLAG_TEXTS[codes].tolist(), "label"),
        Column("Address", cells.tolist(), "label"),
    ]
    return Table(None, columns)
