"""The controls for the model, made from the declarations of the reports and their options."""

from collections.abc import Iterator, Sequence
from typing import Any

from xlreg.api import REPORTS, SETTINGS, Option
from xlreg.hosts.page.fields import NAMES, TERMS, TICKED, Choices, first_texts
from xlreg.markup import Content, Html, joined, tag

_MORE_TERMS = "More terms", "Added to the ticked X. For the log of Y, start with LN(Y) ~"
_IN_VIEW = 2
_AUTOMATIC = ("", "Automatic")
# Browsers would otherwise correct a heading's spelling, and some send the text away to check it.
AS_TYPED = {"spellcheck": "false", "autocapitalize": "off", "autocorrect": "off"}


def _groups() -> dict[str, list[Option[Any]]]:
    """The terms' group comes first, and those that are folded last."""
    groups: dict[str, list[Option[Any]]] = {TERMS.group: []}
    for option in NAMES:
        groups.setdefault(option.group, []).append(option)
    return dict(sorted(groups.items(), key=lambda group: _is_folded(group[1])))


def _is_folded(options: Sequence[Option[Any]]) -> bool:
    """Most work needs none of the settings but the terms."""
    return TERMS not in options and any(option in SETTINGS.values() for option in options)


GROUPS = _groups()


def report_tabs() -> Html:
    tabs = (
        tag(
            "label",
            tag("input", type="radio", name="report", value=each.command, checked=not at),
            tag("span", each.title),
            data_meaning=each.summary,
        )
        for at, each in enumerate(REPORTS.values())
    )
    return tag("div", tabs, class_="tabs", role="radiogroup", aria_label="Report")


def option_controls() -> Iterator[Html]:
    for at, (title, options) in enumerate(GROUPS.items()):
        controls = _controls(options)
        if TERMS in options:
            yield controls
            continue
        summary = tag("summary", title, tag("span", id=f"given-{at}", class_="given"))
        is_open = not _is_folded(options)
        yield tag("details", summary, controls, open=is_open, data_reports=_reports(options))


def _controls(options: Sequence[Option[Any]]) -> Html:
    """Of a long group that is in view, only the first fields are."""
    typed = [option for option in options if option.kind != "tick"]
    rest = typed[_IN_VIEW:] if len(typed) > _IN_VIEW + 2 and not _is_folded(options) else []
    more = tag("div", map(_labelled, rest), class_="options")
    return tag(
        "div",
        (_labelled(option) for option in options if option not in rest),
        tag("details", tag("summary", "More options"), more) if rest else None,
        class_="options",
    )


def report_styles() -> str:
    """CSS that hides what the chosen report does not take."""
    rule = 'body:has([name=report][value="{0}"]:checked) [data-reports]:not([data-reports~="{0}"])'
    return ",".join(map(rule.format, REPORTS)) + "{display:none}"


def given_summaries(choices: Choices) -> dict[str, Html]:
    """What is set within each group, so that folding it hides nothing."""
    given = choices.given
    return {
        f"given-{at}": joined("; ".join(described(o, given[o]) for o in options if o in given))
        for at, options in enumerate(GROUPS.values())
        if TERMS not in options
    }


def described(option: Option[Any], text: str) -> str:
    return option.label if text == TICKED else f"{option.label}: {' | '.join(text.splitlines())}"


def _reports(options: Sequence[Option[Any]]) -> str:
    return " ".join(name for name, each in REPORTS.items() if set(options) & set(each.options))


def _labelled(option: Option[Any]) -> Html:
    name, reports = NAMES[option], _reports([option])
    if option.kind == "tick":
        box = tag("input", type="checkbox", name=name, value=TICKED, checked=option.first_entry)
        meaning = option.help
        return tag(
            "label", box, option.label, class_="tick", data_meaning=meaning, data_reports=reports
        )
    label, help = _MORE_TERMS if option is TERMS else (option.label, option.help)
    return tag(
        "div",
        tag("label", label, for_=f"field-{name}"),
        _control(option, id=f"field-{name}", name=name, aria_describedby=f"help-{name}"),
        tag("div", id="suggestions", class_="chips") if option is TERMS else None,
        tag("p", help, id=f"help-{name}", class_="quiet"),
        class_="field",
        data_reports=reports,
    )


def _control(option: Option[Any], **naming: str) -> Html:
    (first,) = first_texts(option)
    if option.kind == "three-way tick":
        return tag("select", menu([_AUTOMATIC, (TICKED, "Yes"), ("FALSE", "No")]), **naming)
    if option.kind == "choice":
        choices = [_AUTOMATIC] * (not first) + [(each, each) for each in option.choices]
        return tag("select", menu(choices, first), **naming)
    if option.kind == "texts":
        return tag("textarea", first, rows=2, placeholder="One on each line", **AS_TYPED, **naming)
    headings = "headings" if option.kind == "column" else None
    return tag("input", type="text", value=first, list=headings, **AS_TYPED, **naming)


def menu(choices: Sequence[tuple[str, str]], chosen: str | None = None) -> Content:
    """Each choice is a value and its label."""
    return [tag("option", text, value=value, selected=value == chosen) for value, text in choices]
