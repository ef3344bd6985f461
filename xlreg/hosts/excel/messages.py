"""The file in which a request and its reply travel on a Mac. XlregMac.bas is the other end.

A value is a tag byte and what follows it, in the little-endian layout of VBA's Put and Get.
Values are read as COM would deliver them, so that nothing further on can tell the two apart.
"""

import struct
from collections.abc import Sequence
from enum import IntEnum
from io import BytesIO
from typing import Any

from xlreg.errors import COM_ERROR_BASE, XlregError


class _Tag(IntEnum):
    EMPTY = 0
    NUMBER = 1  # A Double.
    TEXT = 2  # A Long, then that many UTF-16 code units.
    FALSE = 3
    TRUE = 4
    ERROR = 5  # A Long: the number that CVErr takes.
    LIST = 6  # A Long, then that many values.


_DOUBLE = struct.Struct("<d")
_LONG = struct.Struct("<i")
# A report's request is the deepest: request, areas, area, rows, row.
_DEEPEST = 8


def decode(message: bytes) -> Any:
    """Reads a value and ignores the rest: VBA does not shorten a file that it writes over."""
    return _read(BytesIO(message), _DEEPEST)


def _read(stream: BytesIO, depth: int) -> Any:
    match _take(stream, 1)[0]:
        case _Tag.NUMBER:
            return _DOUBLE.unpack(_take(stream, _DOUBLE.size))[0]
        case _Tag.LIST if depth:
            return tuple(_read(stream, depth - 1) for _ in range(_long(stream)))
        case _Tag.TEXT:
            return _take(stream, 2 * _long(stream)).decode("utf-16-le", "surrogatepass")
        case _Tag.EMPTY:
            return None
        case _Tag.FALSE:
            return False
        case _Tag.TRUE:
            return True
        case _Tag.ERROR:
            return COM_ERROR_BASE + _long(stream)
        case _:
            raise _damaged()


def _long(stream: BytesIO) -> int:
    number: int = _LONG.unpack(_take(stream, _LONG.size))[0]
    if number < 0:
        raise _damaged()
    return number


def _take(stream: BytesIO, size: int) -> bytes:
    taken = stream.read(size)
    if len(taken) < size:
        raise _damaged()
    return taken


def _damaged() -> XlregError:
    return XlregError("The message between Excel and Python is damaged. Try again.")


def encode(value: Any) -> bytes:
    """Writes a reply, which holds only lists, texts, floats, booleans, and ints for errors."""
    if isinstance(value, str):
        units = value.encode("utf-16-le", "surrogatepass")
        return _head(_Tag.TEXT, len(units) // 2) + units
    if isinstance(value, Sequence):
        return _head(_Tag.LIST, len(value)) + b"".join(map(encode, value))
    if isinstance(value, bool):
        return bytes([_Tag.TRUE if value else _Tag.FALSE])
    if isinstance(value, int):
        return _head(_Tag.ERROR, value)
    return bytes([_Tag.NUMBER]) + _DOUBLE.pack(value)


def _head(tag: _Tag, number: int) -> bytes:
    return bytes([tag]) + _LONG.pack(number)
