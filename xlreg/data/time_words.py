"""The kind of time that a row's label shows."""

import re

from xlreg.data.cells import Content, as_text
from xlreg.data.dates import date_readings
from xlreg.data.numbers import is_missing_mark

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_YEAR = r"(?:1[89]|20)\d\d"
# The first of these that a text fits is its kind.
_KINDS = (
    ("year", rf"(?:fy ?)?{_YEAR}(?:\.0)?(?:\W{{0,2}}[a-z]{{0,4}}|\W{{1,2}}\d)\W{{0,2}}"),
    ("span", rf"{_YEAR} ?(?:-|–|to) ?{_YEAR}"),
    ("quarter", r".*(?<![a-z])(?:q|qtr ?|quarter )[1-4].*|[1-4](?:st|nd|rd|th)?(?: ?q.*)?(?<!\d)"),
    ("month", rf"(?:{_MONTH})(?:[a-z]{{0,4}}(?:ry|ch|il|st|er)|[eyt])?\.?"),
    ("month", rf"{_YEAR}(?:-?m)?[01]\d(?:[0-3]\d)?"),
    ("clock", r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"),
    ("word", r"\D+"),
)
PERIODS = ("year", "quarter", "month")


def is_likely_serial(number: float) -> bool:
    """Whether it is the serial number of a day from 1950 to 2060."""
    return 18_264 <= number <= 58_440


def kind_of_time(cell: Content) -> str:
    """One of PERIODS, where a date counts as a month; else "span", "clock", "word" or ""."""
    if cell is None or (isinstance(cell, str) and is_missing_mark(cell)):
        return ""
    if isinstance(cell, float) and is_likely_serial(cell):
        return "month"
    text = as_text(cell).lower()
    for kind, pattern in _KINDS:
        if re.fullmatch(pattern, text):
            return kind
    return "month" if isinstance(cell, str) and date_readings(text) != (None, None) else ""
