"""Loads a part of xlreg by its name, at its first use: on a Mac, every formula starts Python."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

T = TypeVar("T")


def load(name: str) -> Any:
    """The object that has a name such as "xlreg.tools.report:REGRESSION"."""
    module, member = name.split(":")
    return getattr(__import__(module, fromlist=[member]), member)


def on_demand(name: str) -> Callable[..., Any]:
    """The function of that name, whose module is not imported until it is called."""
    return lambda *arguments: load(name)(*arguments)


class Registry(Mapping[str, T]):
    """A table of named objects, each of which is loaded when it is looked up."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._loaded: dict[str, T] = {}

    def __getitem__(self, key: str) -> T:
        if key not in self._loaded:
            self._loaded[key] = load(self._names[key])
        return self._loaded[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
