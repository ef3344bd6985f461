"""The buttons and notices that every part of the page uses."""

import json

from xlreg.markup import Content, Html, tag


def action(do: str, **details: object) -> str:
    """A data-action attribute, which the script hands back to session.py as it is."""
    return json.dumps({"do": do} | details)


def button(label: Content, data_action: str | None = None, **attributes: str | None) -> Html:
    return tag("button", label, type="button", data_action=data_action, **attributes)


def notice(title: str, *content: Content, level: str = "") -> Html:
    """A card that stands in place of the report, or above it."""
    return tag("section", tag("h2", title), content, class_=f"card notice {level}".strip())
