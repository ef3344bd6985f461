"""The kind of time that a row's label shows, to tell a period from a title or a total.

Any label that mentions a period will do, such as "2024 est" or "Q3 actual". To say which period
a label is takes the stricter readers in `time.labels`.
"""

import re

from xlreg.data.cells import Content, as_text
from xlreg.data.dates import (
    FIRST_LABEL_YEAR,
    MONTH_NAMES,
    date_readings,
    is_likely_serial,
    year_pattern,
)
from xlreg.data.numbers import is_missing_mark

_MONTH = "|".join(MONTH_NAMES).lower()
_YEAR = year_pattern(FIRST_LABEL_YEAR)
# The first of these that a text fits is its kind.
_KINDS = (
    ("year", rf"(?:fy ?)?{_YEAR}(?:\.0)?(?:\W{{0,2}}[a-z]{{0,4}}|\W{{1,2}}\d)\W{{0,2}}"),
    ("span", rf"{_YEAR} ?(?:-|–|to) ?{_YEAR}"),
    ("quarter", r".*(?<![a-z])(?:q|qtr ?|quarter )[1-4].*|[1-4](?:st|nd|rd|th)?(?: ?q.*)?(?<!\d)"),
    ("month", rf"(?:{_MONTH})(?:[a-z]{{0,4}}(?:ry|ch|il|st|er)|[eyt])?\.?"),
    ("month", rf"{_YEAR}(?:-?m)?[01]\d(?:[0-3]\d)?"),
    ("time of day", r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"),
    ("word", r"\D+"),
)
PERIODS = ("year", "quarter", "month")


def kind_of_time(cell: Content) -> str:
    """One of PERIODS, where a date counts as a month; else "span", "time of day", "word" or ""."""
    if cell is None or (isinstance(cell, str) and is_missing_mark(cell)):
        return ""
    if isinstance(cell, float) and is_likely_serial(cell):
        return "month"
    text = as_text(cell).lower()
    for kind, pattern in _KINDS:
        if re.fullmatch(pattern, text):
            return kind
    return "month" if isinstance(cell, str) and date_readings(text) != (None, None) else ""
