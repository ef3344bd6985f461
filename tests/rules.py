"""Every table of input rules, and how to run a command to see which rules act."""

import pkgutil
from importlib import import_module

import xlreg
from xlreg import api
from xlreg.data.rules import RuleTable
from xlreg.errors import XlregError
from xlreg.hosts.cli.main import build_parser
from xlreg.hosts.cli.report_commands import spec_of


def _tables():
    found = {}
    for package in ("data", "design", "tools"):
        path = [f"{xlreg.__path__[0]}/{package}"]
        for module in pkgutil.walk_packages(path, f"xlreg.{package}."):
            members = vars(import_module(module.name)).values()
            found |= {member: None for member in members if isinstance(member, RuleTable)}
    return list(found)


TABLES = _tables()
RULES = {rule.id: rule for table in TABLES for rule in table.rules}


def outcome(file, command, *flags):
    """The Document that the command line would make, or its refusal or question."""
    arguments = build_parser().parse_args([command, file.name, *flags])
    try:
        return api.run_report(spec_of(api.REPORTS[command], arguments), file)
    except XlregError as error:
        return error


def rules_of(result):
    return result.rules if isinstance(result, XlregError) else result.rows.rules
