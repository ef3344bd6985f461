"""Splits lines of a text file that have nothing unusual in them, and reads their plain numbers.

It works on whole columns of bytes, which is several times as fast as np.loadtxt or the csv module.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlreg.data.cells import Floats, Indices, Mask
from xlreg.extended import Extended, product

_NEWLINE, _RETURN, _QUOTE, _SPACE, _MINUS, _ZERO = b'\n\r" -0'
# So many digits fit in 64 bits, and these powers of ten are exact as floats.
_MOST_DIGITS = 19
_POWERS_OF_TEN = np.array([10**power for power in range(_MOST_DIGITS + 1)], float)
_EXACT_INTEGERS = 2**53
# Put before the first line, so that a number's bytes can be taken from its end backwards.
_MARGIN = bytes(_MOST_DIGITS + 1)
Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class RawCells:
    """Cells of one column, as the places among a file's bytes where each starts and ends."""

    content: Bytes
    starts: Indices
    ends: Indices

    def at(self, rows: Indices) -> "RawCells":
        return RawCells(self.content, self.starts[rows], self.ends[rows])

    def texts(self, encoding: str) -> list[str]:
        """Decodes the cells in one call, as the lines of one text."""
        sizes = self.ends - self.starts + 1
        stops = np.cumsum(sizes)
        lines = self.content.take(np.arange(stops[-1]) + np.repeat(self.ends + 1 - stops, sizes))
        lines[stops - 1] = _NEWLINE
        text: str = lines[:-1].tobytes().decode(encoding, "replace")
        return text.replace('""', '"').split("\n")

    def numbers(self, mark: str | None) -> tuple[Floats, Indices]:
        """Reads cells such as -12.5. The rest are NaN, and those not empty are listed by row."""
        is_negative = self.content.take(self.starts) == _MINUS
        lengths = self.ends - self.starts - is_negative
        characters = self._right_aligned(lengths)
        digits = characters - _ZERO
        is_digit = digits < 10
        is_mark = characters == ord(mark) if mark else np.zeros_like(is_digit)
        marks = is_mark.sum(axis=0, dtype=np.uint8)
        digit_counts = lengths - marks
        is_plain = (is_digit | is_mark).all(axis=0) & (marks <= 1)
        is_plain &= (digit_counts > 0) & (digit_counts <= _MOST_DIGITS)

        is_digit &= is_plain
        integers = _integers(digits * is_digit, is_digit * np.uint8(9) + 1)
        from_end = np.arange(len(characters), dtype=np.uint8)[::-1, None]
        decimals = (is_mark * from_end).sum(axis=0, dtype=np.uint8)
        numbers = _divided(integers, _POWERS_OF_TEN.take(decimals, mode="clip"))
        numbers *= 1 - 2 * is_negative.view(np.int8)
        others = np.flatnonzero(~is_plain)
        numbers[others] = np.nan
        return numbers, others[self.ends[others] > self.starts[others]]

    def _right_aligned(self, lengths: Indices) -> Bytes:
        """Each cell's last bytes as a column of a matrix, padded with 0s to a multiple of four."""
        height = min(4 * math.ceil(max(lengths.max(), 1) / 4), len(_MARGIN))
        windows = np.ndarray(len(self.content) - height, f"V{height}", self.content, strides=(1,))
        characters = windows[self.ends - height].view(np.uint8).reshape(-1, height).T.copy()
        from_end = np.arange(height, dtype=np.uint8)[::-1, None]
        is_inside = from_end < np.minimum(lengths, height).astype(np.uint8)
        padded: Bytes = (characters - _ZERO) * is_inside + _ZERO
        return padded


def _integers(digits: Bytes, bases: Bytes) -> NDArray[np.uint64]:
    """Horner's rule down each column. Digits are first joined in fours, in types that are fast."""
    for kind in (np.uint8, np.uint16):
        digits, bases = digits.astype(kind, copy=False), bases.astype(kind, copy=False)
        digits, bases = digits[::2] * bases[1::2] + digits[1::2], bases[::2] * bases[1::2]
    integers: NDArray[np.uint64] = digits[0].astype(np.uint64)
    for group, base in zip(digits[1:], bases[1:], strict=True):
        integers *= base
        integers += group
    return integers


def _divided(integers: NDArray[np.uint64], powers: Floats) -> Floats:
    """The quotients, correctly rounded, so that they are just what float() makes of the text."""
    if integers.max() <= _EXACT_INTEGERS:
        return integers.view(np.int64) / powers
    rounded = integers.astype(float)
    quotients: Floats = rounded / powers
    back = product(Extended(quotients), Extended(powers))
    lost = (integers - rounded.astype(np.uint64)).view(np.int64)
    remainders = rounded - back.high - (0 if back.low is None else back.low) + lost
    quotients += remainders / powers
    return quotients


def split_plain(
    piece: bytes, delimiter: str, width: int, wanted: list[int]
) -> dict[int, RawCells] | None:
    """The wanted columns, or None unless each line is one row of just `width` values."""
    if b"\n" not in piece:
        piece = piece.replace(b"\r", b"\n")
    ending = b"" if piece.endswith(b"\n") else b"\n"
    content = np.frombuffer(b"".join([_MARGIN, piece, ending]), np.uint8)
    is_newline = content == _NEWLINE
    is_end = content == ord(delimiter)
    is_end |= is_newline
    if b'"' in piece:
        if (is_quoted := _inside_quotes(content, is_end)) is None:
            return None
        is_end &= ~is_quoted
    ends = np.flatnonzero(is_end)
    line_ends = ends[width - 1 :: width]
    if len(ends) != width * np.count_nonzero(is_newline) or not is_newline[line_ends].all():
        return None
    has_return = content[line_ends - 1] == _RETURN
    if b"\r" in piece and np.count_nonzero(content == _RETURN) != np.count_nonzero(has_return):
        return None

    columns = {}
    for at in wanted:
        starts = ends[at - 1 :: width] + 1 if at else np.append(len(_MARGIN), line_ends[:-1] + 1)
        stops = line_ends - has_return if at == width - 1 else ends[at::width]
        while (is_space := (first := content.take(starts)) == _SPACE).any():
            starts += is_space
        if (has_quotes := first == _QUOTE).any():
            starts, stops = starts + has_quotes, stops - has_quotes
        columns[at] = RawCells(content, starts, stops)
    return columns


def _inside_quotes(content: Bytes, is_end: Mask) -> Mask | None:
    """Marks the quoted bytes. None unless every quotation mark is doubled or encloses a cell."""
    is_quote = content == _QUOTE
    quotes = np.flatnonzero(is_quote)
    is_edge = is_end | is_quote
    is_edge[len(_MARGIN) - 1] = True
    before, after = quotes[::2] - 1, quotes[1::2] + 1
    is_closed = is_edge[after] | (content[after] == _RETURN)
    if len(quotes) % 2 or not is_edge[before].all() or not is_closed.all():
        return None
    runs = np.diff(quotes, prepend=0, append=len(content))
    return np.repeat(np.arange(len(runs)) & 1 == 1, runs)
