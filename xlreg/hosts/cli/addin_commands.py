"""The commands that build, install, check and remove the Excel add-in."""

from argparse import Namespace

from xlreg.errors import XlregError
from xlreg.hosts.excel import installation
from xlreg.hosts.excel.builder import build_addin
from xlreg.hosts.excel.doctor import examine, verdict
from xlreg.hosts.excel.runtime import this_runtime


def addin(arguments: Namespace) -> int:
    if arguments.output.suffix.lower() != ".xlam":
        raise XlregError(f"An add-in's name must end in .xlam, and {arguments.output} does not.")
    installation.write_file(arguments.output, build_addin(this_runtime()))
    print(f"Wrote {arguments.output}")
    return 0


def install(arguments: Namespace) -> int:
    for path in installation.install(this_runtime()):
        print(f"Wrote {path}")
        if path == installation.spare_place(path.name):
            steps = installation.steps_by_hand(path.name)
            print(f"macOS keeps installers out of Excel's folders, so:\n{steps}")
    return 0


def uninstall(arguments: Namespace) -> int:
    print("\n".join(installation.uninstall()) or "The add-in is not installed.")
    return 0


def doctor(arguments: Namespace) -> int:
    findings = []
    for finding in examine(this_runtime()):
        print(finding, flush=True)
        findings.append(finding)
    print(verdict(findings))
    return 1 if any(finding.cure for finding in findings) else 0
