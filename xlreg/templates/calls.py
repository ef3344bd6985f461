"""Sheets of REG_* formulas on the chapters' data, with the add-in's results stored in them."""

import re
from collections.abc import Sequence

from xlreg.data.cells import Area
from xlreg.sheet import Column, Placed, Sheet, Spill, Table, Text
from xlreg.templates import public, textbook
from xlreg.tools import FUNCTIONS

# A function's name and its arguments. A key of RANGES stands for that range, and None is omitted.
Call = tuple[str, *tuple[object, ...]]
RANGES: dict[str, tuple[textbook.Data, *tuple[str, ...]]] = {
    "Number": (textbook.CATERING, "Number"),
    "Drink_Costs": (textbook.CATERING, "Drink Costs"),
    "Price": (textbook.JENNY_WILSON, "Price"),
    "Size_and_Age": (textbook.JENNY_WILSON, "Square Feet", "Age"),
    "House": (textbook.JENNY_WILSON, "Square Feet", "Age", "Condition"),
    "Manual": (public.GEARBOXES, "Manual"),
    "Car_Weight": (public.GEARBOXES, "Weight"),
    "Horsepower": (public.GEARBOXES, "Horsepower"),
    "Gas_Used": (public.UK_GAS, "Gas Used"),
    "Quarters": (public.UK_GAS, "Quarter"),
}
# Where the tables of data stand.
_SHEET, _TOP, _LEFT = "Start", 15, (0, 3, 8, 12)
_TABLES = (textbook.CATERING, textbook.JENNY_WILSON, public.GEARBOXES, public.UK_GAS)
CARS = ("Manual", "Car_Weight")
DRINKS, HOUSES = ("Drink_Costs", "Number"), ("Price", "Size_and_Age")


def range_names() -> dict[str, str]:
    """Each range takes in its headings."""
    return {
        name: f"[of {headings[0]}#head]:[of {headings[-1]}#{len(data[headings[0]]) - 1}]"
        for name, (data, *headings) in RANGES.items()
    }


def data_sheet(title: str, guide: Sequence[str]) -> Sheet:
    names = (
        "The examples use named ranges, headings included. From left to right: Number and "
        "Drink_Costs; Price, Size_and_Age and House (those two and Condition); Manual, Car_Weight "
        "and Horsepower; Quarters and Gas_Used."
    )
    text = Text(
        title,
        [*guide, names, textbook.JENNY_WILSON_NOTE, public.GEARBOXES_NOTE, public.UK_GAS_NOTE],
    )
    blocks = [Placed(0, 0, text)]
    for left, data in zip(_LEFT, _TABLES, strict=True):
        columns = [
            Column(h, cells, "data", name=f"of {h}", is_input=True) for h, cells in data.items()
        ]
        blocks.append(Placed(_TOP, left, Table(None, columns)))
    return Sheet(_SHEET, blocks)


def call_sheet(name: str, calls: Sequence[Call], in_full: bool = True) -> Sheet:
    """Without `in_full`, a function's help stops after its first sentence."""
    placed: list[Placed] = []
    row = 0
    for text, spill in (_blocks(in_full, *call) for call in calls):
        placed += [Placed(row, 0, text), Placed(row + text.height, 0, spill)]
        row += text.height + spill.height + 1
    return Sheet(name, placed)


def _blocks(in_full: bool, name: str, *arguments: object) -> tuple[Text, Spill]:
    function = FUNCTIONS[name]
    formula = f"{name}({','.join(map(_written, arguments))})"
    result = function.call(*map(_value, arguments))
    rows = result if isinstance(result, list) else [[result]]
    about = function.summary if in_full else re.split(r"(?<=\.) ", function.summary)[0]
    return Text(f"={formula}", [about]), Spill(None, formula, rows)


def _written(argument: object) -> str:
    """A tuple of rows is an array constant."""
    if isinstance(argument, tuple):
        return "{" + ";".join(",".join(map(_written, row)) for row in argument) + "}"
    if isinstance(argument, str) and argument not in RANGES:
        return f'"{argument}"'
    return "" if argument is None else str(argument)


def _value(argument: object) -> object:
    if not isinstance(argument, str) or argument not in RANGES:
        return argument
    data, *headings = RANGES[argument]
    left = _LEFT[_TABLES.index(data)] + list(data).index(headings[0])
    return Area(textbook.as_range(*RANGES[argument]), _TOP, left, _SHEET)
