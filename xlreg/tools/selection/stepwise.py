"""Forward, backward and stepwise selection, by partial F tests of whole terms."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.extended import Extended, Floats
from xlreg.progress import announce
from xlreg.stats.distributions import f_p_value
from xlreg.stats.fit import Fit
from xlreg.stats.inference import unexplained_share
from xlreg.stats.projection import coordinates, unit_length

# A column that repeats others is given this much of a direction of its own, in which Y has no
# part. It can then stand in any subset, and adds nothing beside the columns that it repeats.
_OWN_DIRECTION = 1e-9
# A column with no more than this share of its length outside the others repeats them.
_REDUNDANT = 1e-7
# Where all the terms together fit exactly, an SSE below this share of SST is 0.
_EXACT = 1e-16
# An inverse with an entry above this over _REDUNDANT is too near to singular to be used.
_NEARLY_SINGULAR = 0.01


@dataclass(frozen=True, eq=False)
class Candidates:
    """A search's terms, reduced to the triangle R of [X, Y] = QR, which holds every subset's SSE.

    Unlike cross-products, it keeps the digits of ill-conditioned data. Each column has length 1, so
    sums of squares are shares of SST. `groups` are each term's columns. Of each pair in `needs`,
    the first term may be in a model only with the second.
    """

    triangle: Floats
    groups: Sequence[Sequence[int]]
    needs: Sequence[tuple[int, int]]
    df_total: int
    redundant: float
    exact: float

    def allows(self, terms: Container[int]) -> bool:
        return all(needed in terms for term, needed in self.needs if term in terms)

    def columns(self, terms: Iterable[int]) -> list[int]:
        return [column for term in terms for column in self.groups[term]]

    def factor(self, terms: Iterable[int]) -> Floats:
        """The triangle of those terms alone, in that order, and Y."""
        return triangular(self.triangle[:, [*self.columns(terms), -1]])

    def rank(self, factor: Floats) -> int:
        return int(np.count_nonzero(np.abs(factor.diagonal()[:-1]) > self.redundant))


def triangular(matrices: Floats) -> Floats:
    """R of QR, for one matrix or a stack of them."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def candidates(
    fit: Fit,
    x: Extended,
    y: Floats,
    groups: Sequence[Sequence[int]],
    needs: Sequence[tuple[int, int]],
) -> Candidates:
    """Reduces the columns, given the fit of Y on them all. Y must vary."""
    size, kept = x.high.shape[1] + 1, fit.kept[1:]
    scaled = np.empty((len(y), size), order="F")
    for at, column in enumerate([*x.high.T, y]):
        scaled[:, at] = unit_length(column, fit.intercept)
    triangle = np.zeros((size, size))
    triangle[np.flatnonzero(kept)] = coordinates(fit, x, scaled)[int(fit.intercept) :]
    dropped = np.flatnonzero(~kept)
    triangle[dropped, dropped] = _OWN_DIRECTION
    triangle[-1, -1] = unexplained_share(fit) ** 0.5
    return Candidates(
        triangle=np.triu(triangle),
        groups=groups,
        needs=needs,
        df_total=fit.df_total,
        redundant=_REDUNDANT if len(dropped) else 0.0,
        exact=_EXACT if fit.is_exact else 0.0,
    )


@dataclass(frozen=True)
class Move:
    """A term's partial F test. `gain` is the SSE that it saves.

    F is infinite for a term that makes the fit exact, and 0 for one that adds nothing.
    """

    term: int
    enters: bool
    gain: float
    f: float
    p_value: float


def path(
    pool: Candidates, start: Sequence[int], enter: float | None, remove: float | None
) -> Iterator[tuple[list[int], Move]]:
    """Each step's terms and move. It removes a term if one can go, and else enters one."""
    terms = frozenset(start)
    visited = {terms}
    while True:
        announce(f"Choosing terms: step {len(visited)}")
        moves = []
        if remove is not None:
            moves = [move for move in removals(pool, sorted(terms)) if move.p_value > remove]
            moves = [move for move in moves if pool.allows(terms - {move.term})]
            # Of equals, such as columns that repeat each other, the later goes.
            moves.sort(key=lambda move: (-move.p_value, move.f, -move.term))
        if enter is not None and not moves:
            moves = [move for move in entries(pool, sorted(terms)) if move.p_value < enter]
            moves.sort(key=lambda move: (float(f"{move.p_value:.9g}"), -float(f"{move.f:.9g}")))
        # Terms of different widths can take turns for ever, so no model is visited twice.
        moves = [move for move in moves if terms ^ {move.term} not in visited]
        if not moves:
            return
        terms ^= {moves[0].term}
        visited.add(terms)
        yield sorted(terms), moves[0]


def entries(pool: Candidates, terms: Sequence[int]) -> Iterator[Move]:
    """The test of each term that may be added alone, if a degree of freedom is left for it."""
    others = sorted(set(range(len(pool.groups))) - set(terms))
    factor, start = pool.factor([*terms, *others]), len(pool.columns(terms))
    df = pool.df_total - pool.rank(factor[: start + 1, : start + 1])
    rest, y = factor[start:, start:], factor[start:, -1]
    at = 0
    for term in others:
        width = len(pool.groups[term])
        own = triangular(np.column_stack([rest[:, at : at + width], y]))
        at += width
        added = pool.rank(own)
        if added < df and pool.allows({*terms, term}):
            gain = float(own[:-1, -1] @ own[:-1, -1])
            yield _move(pool, term, True, gain, float(own[-1, -1] ** 2), added, df - added)


def removals(pool: Candidates, terms: Sequence[int]) -> Iterator[Move]:
    """The test of each term, given the rest."""
    factor = pool.factor(terms)
    sse, rank = float(factor[-1, -1] ** 2), pool.rank(factor)
    # A term's rows of the inverse span the directions that the other terms lack.
    inverse, at = np.linalg.inv(factor[:-1, :-1]), 0
    for term in terms:
        own = inverse[at : at + len(pool.groups[term])]
        at += len(own)
        if np.abs(own).max() * pool.redundant > _NEARLY_SINGULAR:
            without = pool.factor(other for other in terms if other != term)
            gain, lost = float(without[-1, -1] ** 2) - sse, rank - pool.rank(without)
        else:
            basis = own.T / np.linalg.norm(own) if len(own) == 1 else np.linalg.qr(own.T).Q
            gain, lost = float(((factor[:-1, -1] @ basis) ** 2).sum()), len(own)
        yield _move(pool, term, False, gain, sse, lost, pool.df_total - rank)


def _move(
    pool: Candidates, term: int, enters: bool, gain: float, sse: float, df_top: int, df_bottom: int
) -> Move:
    """The partial F test of a term, from the SSE and df of the model that has it."""
    if gain <= pool.exact or df_top < 1:
        return Move(term, enters, 0.0, 0.0, 1.0)
    if sse <= pool.exact:
        return Move(term, enters, gain, math.inf, 0.0)
    f = gain / df_top / (sse / df_bottom)
    return Move(term, enters, gain, f, f_p_value(f, df_top, df_bottom))
