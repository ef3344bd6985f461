"""A Y with two values, for logistic regression: which is the event, and Y as 1 for it and 0."""

import re
from dataclasses import dataclass

import numpy as np

from xlreg.data.cells import Floats, as_text
from xlreg.data.names import folded, suggestion
from xlreg.data.values import TypedColumn
from xlreg.design.terms import Dummy, Term, Variable, label
from xlreg.errors import XlregError
from xlreg.phrases import listed, quoted

# The words of each are surer than those of the next.
_EVENTS = (
    r"1|y|yes|true|t|ja|oui|sí|si|sim|wahr|vrai|verdadero|是",
    r"success|pass(ed)?|win|won|positive|present|accept(ed)?|approved?|admit(ted)?|survived|"
    r"default(ed)?|churn(ed)?|fraud|bankrupt|spam|left|late|high|up",
)
_DENIAL = r"0|n|f|false|none|nein|non.*|un.+|(no|not|never|did not|didn't|does not)\b.*|.*\bno"
# A message lists so many of Y's values.
_MOST_LISTED = 5


@dataclass(frozen=True)
class Outcome:
    """The names of Y's two values. `code` is the event as Y's column holds it."""

    event: str
    other: str
    code: float

    def coded(self, values: Floats) -> Floats:
        return np.asarray(values == self.code, np.float64)


def learn_outcome(values: Floats, response: Term, column: TypedColumn) -> Outcome:
    """Which of Y's two values in the rows used is the event. A dummy's base is not."""
    name, base = label(response), response.base if isinstance(response, Dummy) else None
    codes = [float(values.min()), float(values.max())]
    if codes[0] == codes[1] or not ((values == codes[0]) | (values == codes[1])).all():
        raise _not_two(values, name, column)
    names = [_name(code, column) for code in codes]
    if isinstance(response, Variable) and column.kind == "truth":
        names = ["FALSE", "TRUE"]
    keys = [folded(name) for name in names]
    if base is None and column.levels:
        event = _event(names)
    elif base is None:
        event = 0 if codes[0] == 1 else 1
    elif folded(base) in keys:
        event = 1 - keys.index(folded(base))
    else:
        raise XlregError(f"{name} has no value {quoted(base)}. {suggestion(base, names)}")
    return Outcome(names[event], names[1 - event], codes[event])


def _name(code: float, column: TypedColumn) -> str:
    return column.levels[int(code)] if column.levels else as_text(code)


def _event(names: list[str]) -> int:
    """Yes or its like; else the value that is not a denial; else, as in R, the later in A to Z."""

    def rank(at: int) -> tuple[bool, bool, bool, str]:
        key = folded(names[at])
        sure, likely, denial = (bool(re.fullmatch(words, key)) for words in (*_EVENTS, _DENIAL))
        return sure, not denial, likely, key

    return max((0, 1), key=rank)


def _not_two(values: Floats, name: str, column: TypedColumn) -> XlregError:
    codes, counts = np.unique(values, return_counts=True)
    names = [_name(code, column) for code in codes[:_MOST_LISTED].tolist()]
    if len(codes) == 1:
        return XlregError(
            f"{name} is {names[0]} in every complete row. Y must be numbers that vary, or have two "
            "values, such as Yes and No. Y comes first, then X.",
            "#NUM!",
        )
    found = f"{len(codes):,} different values ({listed(names, len(codes), most=_MOST_LISTED)})"
    if not column.levels:
        return XlregError(
            f"{name} has {found}, and logistic regression needs two, such as 0 and 1. Turn "
            f"logistic off, or put a condition before ~, such as ({name} > {names[1]})."
        )
    rarest = codes[counts.argmin()]
    cell = column.field.cell(int((column.values == rarest).argmax()))
    return XlregError(
        f"{name} holds text with {found}, such as {quoted(_name(rarest, column))} in {cell}. "
        "Y must be numbers, or have just two values, such as Yes and No. Y comes first, then X."
    )
