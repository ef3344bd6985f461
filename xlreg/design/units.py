"""Undoes a response such as LN(Sales), 1/MPG or DIFF(Price), to give Y in its own units."""

from collections.abc import Collection
from functools import reduce
from typing import NamedTuple

import numpy as np

from xlreg.data.cells import Floats
from xlreg.design.design import Design
from xlreg.design.evaluation import Inputs, evaluate
from xlreg.design.terms import (
    LOG_UNITS,
    Change,
    Comparison,
    Difference,
    Function,
    Input,
    Power,
    Product,
    Sum,
    Term,
    inputs_of,
    operands,
)


class Layer(NamedTuple):
    """`inner` is the part of `outer` that holds Y. Under a power, `sign` is the one that it has."""

    outer: Term
    inner: Term
    sign: int = 0


def layers(design: Design, known: Collection[Input]) -> list[Layer]:
    """The response's layers from the outside in, as far as the `known` inputs can undo them."""
    y, outer, found = Input(design.y_field), design.response, []
    while not isinstance(outer, Comparison):
        holding, needed = [], set[Input]()
        for operand, lag in operands(outer):
            sources = set(inputs_of(operand, lag))
            if y in sources:
                holding.append(operand)
            else:
                needed |= sources
        if len(holding) != 1 or not needed.issubset(known):
            break
        sign = 0
        if isinstance(outer, Power) and not (outer.exponent > 0 and outer.exponent % 2 == 1):
            sign = _common_sign(evaluate(holding[0], design.inputs).high)
            if not sign:
                break
        found.append(Layer(outer, holding[0], sign))
        outer = holding[0]
    return found


def _common_sign(values: Floats) -> int:
    """1 or -1 if every value but 0 has that sign, and otherwise 0."""
    return int(values.min() >= 0) - int(values.max() <= 0)


def own_units(design: Design, inputs: Inputs | None = None) -> Term:
    """What `in_own_units` gives values of: Y itself, if all of the response can be undone."""
    found = layers(design, (inputs or design.inputs).values)
    return found[-1].inner if found else design.response


@np.errstate(all="ignore")
def in_own_units(design: Design, values: Floats, inputs: Inputs | None = None) -> Floats:
    """Values of the response, one for each row of `inputs`, which are the fitted rows by default.

    One beyond what the response can be gives the nearest Y: 0 for a negative SQRT(Y), and infinity
    for a negative 1/Y.
    """
    inputs = inputs or design.inputs
    for layer in layers(design, inputs.values):
        values = _undone(layer, values, inputs)
    return values


def _undone(layer: Layer, values: Floats, inputs: Inputs) -> Floats:
    outer, inner, sign = layer
    match outer:
        case Function("SQRT"):
            values = np.maximum(values, 0) ** 2
        case Function(name):
            values = np.exp(values * LOG_UNITS[name])
        case Power(_, exponent) if sign:
            values = sign * np.abs(np.maximum(values * sign**exponent, 0)) ** (1 / exponent)
        case Power(_, exponent):
            values = np.sign(values) * np.abs(values) ** (1 / exponent)
        case Difference(_, periods):
            values = evaluate(inner, inputs, periods).high + values
        case Change(_, periods):
            values = evaluate(inner, inputs, periods).high * (1 + values)
        case Product(parts):
            others = (evaluate(part, inputs).high for part in parts if part is not inner)
            values = reduce(np.divide, others, values)
        case Sum(signed):
            rest = sum(
                plus * evaluate(part, inputs).high for plus, part in signed if part is not inner
            )
            own_sign = next(plus for plus, part in signed if part is inner)
            values = own_sign * (values - rest)
    return values
