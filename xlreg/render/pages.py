"""Where a sheet's printed pages end."""

from collections.abc import Mapping, Sequence

from xlreg.render.grid import ROW_PIXELS
from xlreg.sheet import Placed, Table, Text

# In inches, on Letter paper in landscape, which Excel scales to A4 where that is the paper.
SIDE_MARGIN, TOP_MARGIN, FOOT_MARGIN = 0.25, 0.3, 0.45
_PAPER_WIDTH, _PAPER_HEIGHT, _PIXELS_PER_INCH = 11, 8.5, 96
_PAGE_HEIGHT = _PIXELS_PER_INCH * (_PAPER_HEIGHT - TOP_MARGIN - FOOT_MARGIN)
# Columns print wider than they show: a digit of the font is 7 pixels only after rounding down.
_PAGE_PIXELS = _PIXELS_PER_INCH * (_PAPER_WIDTH - 2 * SIDE_MARGIN) * 7 / 7.43
# Keeps the print range far below the 8,192 characters of a formula.
_MOST_PAGES = 40
# A table with more rows may be parted, though not within so many rows of either end.
_KEPT_WHOLE, _KEPT_TOGETHER = 20, 4


def page_lines(width: int) -> int:
    """The lines on a page that is shrunk to hold so many pixels across, with one to spare."""
    return int(_PAGE_HEIGHT * max(1, width / _PAGE_PIXELS) / ROW_PIXELS) - 1


def page_rows(
    blocks: Sequence[Placed], width: int, lines: Mapping[int, int], least: int = 0
) -> list[range]:
    """Runs of rows that each fill a page and end between blocks. The last has all that is left.

    They reach at least to the row `least`.
    """
    end, room = max(least, *(placed.bottom for placed in blocks)), page_lines(width)
    pages: list[range] = []
    top = 0
    while len(pages) < _MOST_PAGES:
        stop, used = top, lines.get(top, 1)
        while used <= room:
            stop += 1
            used += lines.get(stop, 1)
        if stop >= end:
            break
        near = [placed for placed in blocks if placed.bottom >= top and placed.row <= stop]
        allowed = (row for row in range(stop, top, -1) if _may_begin(row, near))
        stop = next(allowed, max(stop, top + 1))
        pages.append(range(top, stop))
        top = min(
            (max(stop, placed.row) for placed in blocks if placed.bottom > stop), default=stop
        )
    return [*pages, range(top, end)]


def _may_begin(row: int, near: Sequence[Placed]) -> bool:
    """Whether a page may begin here: not within a block, nor between two that have no gap."""
    if row in {placed.row for placed in near} & {placed.bottom for placed in near}:
        return False
    return all(_allows(placed, row) for placed in near)


def _allows(placed: Placed, row: int) -> bool:
    block = placed.block
    if isinstance(block, Text) and not block.paragraphs:
        # A title stays with what follows it.
        return not placed.row < row <= placed.bottom + 1
    if not placed.row < row < placed.bottom:
        return True
    if isinstance(block, Text) and placed.bottom - placed.row > _KEPT_WHOLE // 2:
        heights = placed.heights or block.heights
        return any(row == placed.bottom - sum(heights[at:]) for at in range(1, len(heights)))
    if isinstance(block, Table) and block.length > _KEPT_WHOLE:
        first = placed.bottom - block.length
        return first + _KEPT_TOGETHER <= row <= placed.bottom - _KEPT_TOGETHER
    return False
