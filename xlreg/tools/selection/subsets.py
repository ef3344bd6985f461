"""The subsets with the lowest SSE for each number of columns, by branch and bound.

The terms are decided one at a time, strongest first. A branch holds the triangle of the undecided
columns and Y, less what its chosen terms explain. Taking the next term only trims that triangle,
and leaving it out needs one small QR. The triangle's corner bounds the SSE of every model in the
branch (Furnival and Wilson, 1974; Gatu and Kontoghiorghes, 2006). Branches at the same depth have
the same shape, so they are worked on in batches.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from xlreg.data.cells import Mask
from xlreg.extended import Floats
from xlreg.progress import announce
from xlreg.tools.selection.stepwise import Candidates, removals, triangular

# Work is counted in cells of the triangles, not in seconds, so a result never depends on the clock.
WORK_BUDGET = 500_000_000
# A batch is large enough to hide Python's overhead, and small enough to keep memory low.
_BATCH_CELLS = 400_000
# SSEs that differ by less than this share are equal.
_TIE = 1e-12
# Below either of these, the sharper bound costs more than it saves.
_LEAST_EIGENVALUE, _SMALL_BATCH_CELLS = 1e-3, 10_000

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class _Branches:
    """`depth` terms are decided. Each branch has a bit in `chosen` for each that it took."""

    depth: int
    triangles: Floats
    chosen: Integers
    sizes: Integers

    def subset(self, which: slice | Mask) -> "_Branches":
        return _Branches(self.depth, self.triangles[which], self.chosen[which], self.sizes[which])


@dataclass(frozen=True, eq=False)
class _Records:
    """The lowest SSEs so far, in a row for each size, and the terms that gave them.

    `needs` are those of the candidates, as bits.
    """

    sse: Floats
    chosen: Integers
    needs: list[tuple[int, int]]


def best_subsets(pool: Candidates, per_size: int) -> tuple[list[list[int]], bool]:
    """Each subset's terms, the smallest and then the best first, and whether the search finished.

    Where only one of each size is wanted, one that a smaller subset beats is left out.
    """
    order = _strongest_first(pool)
    widths = np.array([len(pool.groups[term]) for term in order])
    total = int(widths.sum())
    largest = min(total, pool.df_total - 1)
    needs = [(1 << order.index(term), 1 << order.index(needed)) for term, needed in pool.needs]
    shape = (total + 2, per_size)
    records = _Records(np.full(shape, np.inf), np.zeros(shape, dtype=np.int64), needs)
    counts = _counts(widths)
    last = np.arange(total + 2), np.clip(counts, 1, per_size).astype(np.intp) - 1
    none = np.zeros(1, dtype=np.int64)
    waiting, work = [_Branches(0, pool.factor(order)[None], none, none)], 0
    _record(records, waiting[0], widths)
    # The least of X'X, rounded down so that a bound from it is safe.
    eigenvalue = 0.999 * float(np.linalg.svd(pool.triangle[:-1, :-1], compute_uv=False)[-1]) ** 2
    while waiting and work < WORK_BUDGET:
        batch = waiting.pop()
        to_beat = records.sse[last]
        if per_size == 1:
            # A model is of interest only if it beats every one that is no larger.
            to_beat = np.minimum.accumulate(to_beat)
        to_beat = np.where(counts > 0, to_beat * (1 - _TIE) - pool.exact, 0)
        to_beat[largest + 1 :] = 0
        # The easiest to beat of the sizes that a branch can still reach.
        easiest = sliding_window_view(to_beat[1:], batch.triangles.shape[1] - 1).max(axis=1)
        batch = batch.subset(batch.triangles[:, -1, -1] ** 2 < easiest[batch.sizes])
        if eigenvalue > _LEAST_EIGENVALUE and batch.triangles.size > _SMALL_BATCH_CELLS:
            batch = batch.subset(_may_improve(batch, to_beat, eigenvalue))
        if len(batch.sizes) and batch.depth < len(order) - 1:
            waiting += _in_batches(_decide_next(records, batch, widths))
            work += batch.triangles.size
            announce("Searching subsets", min(work / WORK_BUDGET, 1.0))
    lowest = np.minimum.accumulate(records.sse[:, 0]) * (1 + _TIE) + pool.exact
    best = []
    for size in range(1, largest + 1):
        for sse, chosen in zip(records.sse[size], records.chosen[size], strict=True):
            if sse < np.inf and (per_size > 1 or sse <= lowest[size]):
                best.append(sorted(term for bit, term in enumerate(order) if chosen >> bit & 1))
    return best, not waiting


def _counts(widths: Integers) -> Floats:
    """How many subsets have each number of columns."""
    counts = np.zeros(int(widths.sum()) + 2)
    counts[0] = 1
    for width in widths.tolist():
        counts[width:] += counts[:-width].copy()
    return counts


def _strongest_first(pool: Candidates) -> list[int]:
    """The reverse of the order in which backward elimination would drop the terms."""
    left, dropped = list(range(len(pool.groups))), []
    while left:
        weakest = min(removals(pool, left), key=lambda move: (move.gain, -move.term)).term
        left.remove(weakest)
        dropped.append(weakest)
    return dropped[::-1]


def _may_improve(batch: _Branches, to_beat: Floats, eigenvalue: float) -> Mask:
    """A sharper bound, for each size in turn.

    Leaving columns out raises the SSE by at least the sum of their squared slopes times the least
    eigenvalue of X'X.
    """
    triangles, free = batch.triangles, batch.triangles.shape[1] - 1
    slopes = np.zeros((len(triangles), free))
    for row in reversed(range(free)):
        known = np.einsum("ij,ij->i", triangles[:, row, row + 1 : -1], slopes[:, row + 1 :])
        slopes[:, row] = (triangles[:, row, -1] - known) / triangles[:, row, row]
    rises = eigenvalue * np.cumsum(np.sort(slopes**2, axis=1)[:, :-1], axis=1)
    sizes = batch.sizes[:, None] + np.arange(free - 1, 0, -1)
    return np.asarray((triangles[:, -1, -1:] ** 2 + rises < to_beat[sizes]).any(axis=1))


def _in_batches(branches: _Branches) -> list[_Branches]:
    """Last first, so that the search goes deep before it goes wide, and memory stays bounded."""
    count = max(_BATCH_CELLS // branches.triangles[0].size, 1)
    starts = reversed(range(0, len(branches.sizes), count))
    return [branches.subset(slice(start, start + count)) for start in starts]


def _decide_next(records: _Records, batch: _Branches, widths: Integers) -> _Branches:
    """Each branch with the next term, and without it."""
    depth, width = batch.depth, widths[batch.depth]
    without = triangular(batch.triangles[:, :, width:])
    _record(records, _Branches(depth + 1, without, batch.chosen, batch.sizes), widths)
    return _Branches(
        depth + 1,
        np.concatenate([batch.triangles[:, width:, width:], without]),
        np.concatenate([batch.chosen | 1 << depth, batch.chosen]),
        np.concatenate([batch.sizes + width, batch.sizes]),
    )


def _record(records: _Records, batch: _Branches, widths: Integers) -> None:
    """Tries each branch with its next term, its next two, and so on: their SSEs come free."""
    ends = np.cumsum(widths[batch.depth :])
    sse = np.cumsum(batch.triangles[:, ::-1, -1] ** 2, axis=1)[:, ::-1][:, ends]
    sizes = batch.sizes[:, None] + ends
    better = sse < records.sse[sizes, -1] * (1 - _TIE)
    if not better.any():
        return
    branches, runs = np.nonzero(better)
    sse, sizes = sse[better], sizes[better]
    chosen = batch.chosen[branches] | ((2 << runs) - 1) << batch.depth
    ranked = np.argsort(sse, kind="stable")
    for term, needed in records.needs:
        ranked = ranked[chosen[ranked] & (term | needed) != term]
    for _ in range(records.sse.shape[1]):
        firsts = np.unique(sizes[ranked], return_index=True)[1]
        winners, ranked = ranked[firsts], np.delete(ranked, firsts)
        winners = winners[sse[winners] < records.sse[sizes[winners], -1]]
        if not len(winners):
            break
        records.sse[sizes[winners], -1] = sse[winners]
        records.chosen[sizes[winners], -1] = chosen[winners]
        places = np.argsort(records.sse, axis=1, kind="stable")
        records.sse[:] = np.take_along_axis(records.sse, places, axis=1)
        records.chosen[:] = np.take_along_axis(records.chosen, places, axis=1)
