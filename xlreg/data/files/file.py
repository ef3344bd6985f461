"""A file's name and bytes, from whichever host has them."""

import io
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from xlreg.data.files.grid import Grid

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TEXT_FILES = (".csv", ".tsv", ".txt")
Stream = AbstractContextManager[BinaryIO]


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file of data. It keeps each sheet that has been read, for the next report on it."""

    name: str
    content: bytes = field(repr=False)
    grids: "dict[str, Grid]" = field(default_factory=dict, init=False, repr=False)

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def open(self) -> Stream:
        return io.BytesIO(self.content)
