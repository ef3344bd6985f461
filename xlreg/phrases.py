"""Lists, counts and a user's own text, as they stand in a sentence."""

import unicodedata
from collections.abc import Sequence


def quoted(text: str) -> str:
    """A user's text inside a message, cut short if it is long."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def listed(
    items: Sequence[object], total: int | None = None, most: int = 10, joiner: str = "and"
) -> str:
    """ "a, b and c". `total` is the full count where `items` are only the first few."""
    shown = [str(item) for item in items[:most]]
    if (more := (total or len(items)) - len(shown)) > 0:
        shown.append(f"{more:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def plural(noun: str, count: int) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    """ "1 row" or "1,200 rows"."""
    return f"{count:,} {plural(noun, count)}"


def capitalized(text: str) -> str:
    """Unlike str.capitalize, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Blanks the control characters by which a heading could steer the terminal."""
    if text.isprintable():
        return text
    return "".join(
        " " if unicodedata.category(character) == "Cc" else character for character in text
    )
