"""Reads a terms text. It is parsed, never evaluated.

formula = [term "~"] term {"," term}
term    = sum [(">" | ">=" | "<" | "<=" | "=" | "<>") sum]
sum     = ["-"] product {("+" | "-") product}
product = factor {("*" | "/") factor}
factor  = atom ["^" number]
atom    = name | "[" name "]" | number | "(" term ")" | function "(" arguments ")"
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from xlreg import limits
from xlreg.data.fields import Field
from xlreg.data.names import folded, suggestion
from xlreg.data.roles import BRACKETED, Roles
from xlreg.design.terms import (
    Change,
    Comparison,
    Difference,
    Dummy,
    Function,
    Lag,
    Number,
    Power,
    Product,
    Season,
    Sum,
    Term,
    Trend,
    Variable,
    factors,
    inputs_of,
)
from xlreg.errors import XlregError
from xlreg.phrases import quoted

_MINUS = ("-", "−", "–")
# A heading with none of these signs is plain. It may still hold a hyphen, as Mkt-RF does.
_PLAIN = re.compile(r"[^,;*/^()\[\]~+]*")
_SIGN = re.compile(r"[-−–<>=≤≥≠]")
_WORD = re.compile(r"[^-−–<>=≤≥≠,;*/^()\[\]~+]*")
_END = r"\s*(?:[-−–<>=≤≥≠+,;*/^)~]|$)"
_AFTER_NAME = re.compile(_END)
_DIGITS = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_SIGNED = re.compile(rf"[-+]?{_DIGITS}")
_CONSTANT = re.compile(rf"({_DIGITS}(?:[eE][-+]?[0-9]+)?)(%?)(?={_END})")
_LEVEL = re.compile(r'"([^"]*)"|((?:[^()]|\([^()]*\))*)')


class _Scanner:
    """A place in a terms text, and the headings, numbers and signs that stand there."""

    def __init__(self, text: str, roles: Roles) -> None:
        self.text, self.roles, self.at = text, roles, 0
        self.is_response = False
        names = [field.name for field in roles.named]
        awkward = [name for name in names if not _PLAIN.fullmatch(name)]
        self.awkward = sorted(awkward, key=len, reverse=True)
        self.most_signs = max(len(_SIGN.findall(name)) for name in names)

    def tilde(self) -> int:
        """The place of the first ~ that is no part of a heading or a level, or else -1."""
        names = [re.escape(name) for name in self.awkward if "~" in name]
        parts = re.finditer("|".join([*names, BRACKETED.pattern, '"[^"]*"', "~"]), self.text, re.I)
        return next((part.start() for part in parts if part[0] == "~"), -1)

    def heading(self) -> Field | None:
        """The column named here, if one is. The longest heading wins, so Mkt-RF is no sum."""
        is_bracketed, start = self.peek() == "[", self.at
        if field := self._awkward_heading():
            return field
        if is_bracketed:
            return self.field(self._in_brackets(), start)
        for end in self._possible_ends():
            if (name := self.text[start:end].strip()) and self.roles.field(name):
                self.at = end
                return self.field(name, start)
        return None

    def _awkward_heading(self) -> Field | None:
        """A heading such as Price ($) is understood without brackets too."""
        for name in self.awkward:
            start, end = self.at, self.at + len(name)
            if _AFTER_NAME.match(self.text, end) and folded(self.text[start:end]) == folded(name):
                self.at = end
                return self.field(name, start)
        return None

    def _possible_ends(self) -> Iterator[int]:
        end = self._plain_end()
        ends = [sign.start() for sign in _SIGN.finditer(self.text, self.at, end)]
        if self.text[end : end + 1] != "(":
            ends.append(end)
        return reversed(ends[: self.most_signs + 1])

    def _plain_end(self) -> int:
        match = _PLAIN.match(self.text, self.at)
        return match.end() if match else self.at

    def _in_brackets(self) -> str:
        if not (match := self.match(BRACKETED)):
            raise self.error('this "[" has no "]".')
        return match[1].replace("]]", "]")

    def column(self) -> Field:
        self.peek()
        return self.heading() or self.unknown(self.at)

    def unknown(self, start: int) -> Field:
        """Refuses the name that starts there. A hyphen with no space by it may be a part of it."""
        self.at = start
        return self.field(re.split(r" [-−–<>=]", self.text[start : self._plain_end()])[0], start)

    def field(self, name: str, start: int) -> Field:
        if not name.strip():
            raise self.error("a column's name was expected.", start)
        if self.is_response and self.roles.y and folded(name) == folded(self.roles.y.name):
            return self.roles.y
        if field := self.roles.field(name):
            return field
        hint = "Write an interaction as A*B." if ":" in name else self.roles.nearest(name)
        raise self.error(f"there is no column {quoted(name)}. {hint}", start, "#NAME?")

    def level(self) -> str:
        if self.peek() == "[":
            return self._in_brackets()
        match = self.match(_LEVEL)
        if not match or not (level := (match[1] or match[2] or "").strip()):
            raise self.error("the base level was expected.")
        return level

    def word(self) -> str:
        match = self.match(_WORD)
        return match[0].strip() if match else ""

    def number(self, what: str) -> float:
        self.peek()
        if not (match := self.match(_SIGNED)):
            raise self.error(f"{what} was expected.")
        return float(match[0])

    def close(self) -> None:
        if not self.take(")"):
            raise self.error('")" was expected.')

    def peek(self) -> str:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        return self.text[self.at : self.at + 1]

    def take(self, *symbols: str) -> str:
        """The first of the symbols that stands here, or an empty text."""
        self.peek()
        symbol = next((sign for sign in symbols if self.text.startswith(sign, self.at)), "")
        self.at += len(symbol)
        return symbol

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def error(self, problem: str, at: int | None = None, name: str = "#VALUE!") -> XlregError:
        at = self.at if at is None else at
        rest = self.text[at:].strip()
        place = f"at character {at + 1} ({quoted(rest)})" if rest else "at the end"
        return XlregError(f"In the terms, {place}: {problem}".rstrip(), name)


FUNCTIONS = ("LN", "LOG10", "SQRT", "LAG", "DIFF", "CHANGE", "TREND", "SEASON", "DUMMY")
_ACROSS_PERIODS: dict[str, Callable[[Term, int], Term]] = {
    "LAG": Lag,
    "DIFF": Difference,
    "CHANGE": Change,
}
_COMPARISONS = (">=", "<=", "<>", "==", ">", "<", "=", "≥", "≤", "≠")
_AS_IN_EXCEL = {"==": "=", "≥": ">=", "≤": "<=", "≠": "<>"}
_ONE_OVER = re.compile(r"1\s*(?=/)")
_SUPERSCRIPTS = {"²": 2, "³": 3}
_LARGEST_POWER = 100


class Formula(NamedTuple):
    """What a terms text says. With no ~ it has no response."""

    response: Term | None
    terms: tuple[Term, ...]


def parse_formula(text: str, roles: Roles) -> Formula:
    """Parses a terms text. In a table that has no Y, whatever is before the ~ is passed over."""
    return _Parser(text, roles).formula()


def parse_response(text: str, roles: Roles) -> Term:
    """One term that stands for Y."""
    return _Parser(text, roles).response(len(text))


class _Parser(_Scanner):
    def __init__(self, text: str, roles: Roles) -> None:
        # The user's own headings, in brackets, may be as long as they are.
        if len(re.sub(r"\[[^][]*\]", "[]", text)) > limits.TERMS_LENGTH:
            raise XlregError(
                f"The terms are {len(text):,} characters long, and the limit is "
                f"{limits.TERMS_LENGTH:,}. Shorten them."
            )
        super().__init__(text, roles)
        self.depth = 0
        # Where the last heading that is also a number stood, out of brackets.
        self.numeral: tuple[int, str] = (-1, "")

    def response(self, end: int) -> Term:
        self.is_response = True
        term = self.term()
        self.is_response = False
        if self.peek() and self.at != end:
            raise self.error(f"{quoted(self.peek())} was not expected. Y must be one term.")
        return term

    def formula(self) -> Formula:
        response, terms = None, []
        tilde = self.tilde()
        if tilde >= 0:
            response = self.response(tilde) if self.roles.y else None
            self.at = tilde + 1
        while self.peek():
            start = self.at
            terms.append(self.term())
            if not any(inputs_of(terms[-1])):
                hint = "Write numbers with a decimal point and no commas, as in 1500.5."
                raise self.error(f"a number alone is no term. {hint}", start)
            if self.peek() and not self.take(",", ";"):
                raise self.error(f"{quoted(self.peek())} was not expected. Is a comma missing?")
        return Formula(response, tuple(terms))

    def term(self) -> Term:
        start, term = self.at, self.sum()
        if operator := self.take(*_COMPARISONS):
            if self.peek() == '"':
                hint = "A column of text needs none: name it, and each level gets its dummy."
                raise self.error(f"a comparison is of numbers. {hint}")
            term = Comparison(term, _AS_IN_EXCEL.get(operator, operator), self.sum())
        at, numeral = self.numeral
        if isinstance(term, Sum | Comparison) and at >= start:
            raise self.error(
                f"{numeral} is a heading as well as a number. Write [{numeral}] for the column, "
                f"or {numeral}{'0' if '.' in numeral else '.0'} for the number.",
                at,
            )
        return term

    def sum(self) -> Term:
        self.peek()
        start = self.at
        is_negated = self.peek() in _MINUS and not self.heading()
        self.at = start + 1 if is_negated else start
        first = self.product()
        if is_negated and isinstance(first, Number):
            first, is_negated = Number(-first.value), False
        parts = [(-1 if is_negated else 1, first)]
        is_bare = not (self.depth or self.is_response)
        while sign := self.take("+", *_MINUS):
            at = self.at - 1
            if sign == "+" and is_bare:
                hint = "Put commas between terms. To add columns up, write (A + B)."
                raise self.error(f'"+" was not expected. {hint}', at)
            parts.append((1 if sign == "+" else -1, self.product()))
            if is_bare and parts[-1][1] == Number(1):
                hint = "To subtract 1, write (A - 1). For no intercept, use Constant is Zero."
                raise self.error(f'"- 1" could mean two things. {hint}', at)
        return Sum(tuple(parts)) if is_negated or len(parts) > 1 else first

    def product(self) -> Term:
        self.peek()
        parts = [] if self.match(_ONE_OVER) else list(factors(self.factor()))
        while sign := self.take("*", "/"):
            parts += [Power(self.factor(), -1)] if sign == "/" else factors(self.factor())
        return parts[0] if len(parts) == 1 else Product(tuple(parts))

    def factor(self) -> Term:
        base = self.atom()
        if superscript := self.take(*_SUPERSCRIPTS):
            return Power(base, _SUPERSCRIPTS[superscript])
        if not self.take("^", "**"):
            return base
        start, grouped = self.at, self.take("(")
        exponent = self.number("a power, such as 2")
        if grouped:
            if self.take("/"):
                exponent /= self.number("a number") or float("nan")
            self.close()
        if not 0 < abs(exponent) <= _LARGEST_POWER:
            raise self.error(f"a power must not be 0 or beyond {_LARGEST_POWER}.", start)
        return base if exponent == 1 else Power(base, exponent)

    def atom(self) -> Term:
        self.peek()
        start = self.at
        if field := self.heading():
            if _CONSTANT.fullmatch(typed := self.text[start : self.at].strip()):
                self.numeral = (start, typed)
            return Variable(field)
        sign = -1 if self.take(*_MINUS) else 1
        if match := self.match(_CONSTANT):
            if not math.isfinite(value := float(match[1]) / (100 if match[2] else 1)):
                raise self.error("this number is too large.", start)
            return Number(sign * value)
        self.at = start
        name = self.word()
        if not self.take("("):
            if name[-1:] in _SUPERSCRIPTS:
                return Power(Variable(self.field(name[:-1], start)), _SUPERSCRIPTS[name[-1]])
            return Variable(self.unknown(start))
        self.depth += 1
        if self.depth > limits.TERMS_DEPTH:
            raise self.error(f"parentheses are nested more than {limits.TERMS_DEPTH} deep.")
        term = self.call(name, start) if name else self.term()
        self.close()
        self.depth -= 1
        return term

    def call(self, typed: str, start: int) -> Term:
        name = typed.upper()
        if name == "TREND":
            return Trend()
        if name == "SEASON":
            if self.peek() == ")":
                return Season()
            return Season(self.count("a season's length", 2, limits.LEVELS, start))
        if name == "DUMMY":
            field = self.column()
            return Dummy(field, self.level() if self.take(",", ";") else None)
        if name == "LOG":
            raise self.error("LOG could be either base. Write LN or LOG10.", start)
        if name not in FUNCTIONS:
            hint = suggestion(name, FUNCTIONS)
            if hint.endswith(".") and self.awkward:
                typed = self.text[start:].partition(")")[0] + ")"
                hint = self.roles.nearest(typed)
                raise self.error(f"there is no column or function {quoted(typed)}. {hint}", start)
            raise self.error(f"there is no function {quoted(typed)}. {hint}", start)
        inner = self.term()
        if name not in _ACROSS_PERIODS:
            return Function(name, inner)
        periods = self.count("a lag", 1, limits.SHEET_ROWS, start) if self.take(",", ";") else 1
        return _ACROSS_PERIODS[name](inner, periods)

    def count(self, what: str, least: int, most: int, start: int) -> int:
        periods = self.number("a number of periods")
        if not (least <= periods <= most and periods.is_integer()):
            span = f"{least} or more, and at most {most:,}"
            raise self.error(f"{what} is a whole number of periods: {span}.", start)
        return int(periods)
