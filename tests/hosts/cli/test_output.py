"""What the command line writes, to files and to the terminal, and how it ends."""

import os
import shlex
import signal
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tests.samples import ROOT
from xlreg import api
from xlreg.errors import Answer, Question

posix = pytest.mark.skipif(os.name != "posix", reason="Needs links, modes, signals or a shell")
DATA = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n6,7\n"


@pytest.fixture
def command(tmp_path):
    (tmp_path / "d.csv").write_text(DATA)
    return ["report", str(tmp_path / "d.csv"), "--y", "y", "--x", "x"]


def own_workbook(path):
    book = openpyxl.Workbook()
    for line in DATA.split():
        book.active.append(line.split(","))
    book.save(path)


def edited_and_saved(path):
    book = openpyxl.load_workbook(path)
    book.active["M1"] = "My answer"
    book.save(path)


def edited_in_place(path):
    with zipfile.ZipFile(path, "a") as package:
        package.writestr("xl/comments1.xml", "<comments/>")


@pytest.mark.parametrize(
    "work", [own_workbook, edited_and_saved, edited_in_place, lambda path: path.write_text("Notes")]
)
def test_anyones_work_is_replaced_only_with_overwrite(xlreg, command, tmp_path, work):
    output = tmp_path / "homework.xlsx"
    xlreg(*command, "-o", output)
    work(output)
    before = output.read_bytes()
    status, printed, error = xlreg(*command, "-o", output)
    assert (status, printed, output.read_bytes()) == (1, "", before)
    assert "--overwrite" in error
    assert xlreg(*command, "-o", output, "--overwrite")[0] == 0
    assert output.read_bytes() != before


def test_an_empty_file_and_an_untouched_report_are_replaced(xlreg, command, tmp_path):
    output = tmp_path / "out.xlsx"
    output.touch()
    assert xlreg(*command, "-o", output)[0] == 0
    assert xlreg(*command, "--residuals", "-o", output)[0] == 0
    assert ("RESIDUAL OUTPUT",) in openpyxl.load_workbook(output).active.iter_rows(
        max_col=1, values_only=True
    )


def test_a_file_saved_while_the_report_is_made_is_kept(xlreg, command, tmp_path, monkeypatch):
    output, render = tmp_path / "out.xlsx", api.workbook_bytes
    monkeypatch.setattr(api, "workbook_bytes", lambda s: output.write_text("Mine") and render(s))
    assert (xlreg(*command, "-o", output)[0], output.read_text()) == (1, "Mine")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(xlreg, command, tmp_path, mode):
    output = tmp_path / "out.xlsx"
    own_workbook(output)
    output.chmod(mode)
    os.utime(output, (0, 0))
    assert xlreg(*command, "-o", output, "--overwrite")[0] == 0
    assert (output.stat().st_mode & 0o777, output.stat().st_mtime > 0) == (mode, True)


@posix
@pytest.mark.parametrize("target", ["in.xlsx", "nosuch/../in.xlsx", "in.xlsx/../in.xlsx"])
def test_no_link_reaches_the_input(xlreg, tmp_path, target):
    source = tmp_path / "in.xlsx"
    own_workbook(source)
    before = source.read_bytes()
    (tmp_path / "out.xlsx").symlink_to(target)
    flags = ("--y", "y", "--x", "x", "-o", tmp_path / "out.xlsx", "--overwrite")
    assert "input file" in xlreg("report", source, *flags)[2]
    assert source.read_bytes() == before


@posix
def test_only_a_file_is_replaced(xlreg, command, tmp_path):
    os.mkfifo(tmp_path / "pipe.xlsx")
    (tmp_path / "loop.xlsx").symlink_to("loop.xlsx")
    (tmp_path / "folder.xlsx").mkdir()
    for name in ("pipe.xlsx", "loop.xlsx", "folder.xlsx"):
        assert "not a file" in xlreg(*command, "-o", tmp_path / name, "--overwrite")[2]


@pytest.mark.parametrize(
    ("setting", "value", "flag"),
    [
        ("exclude", "14", "--exclude 14"),
        ("exclude", "14, 20-22", '--exclude "14, 20-22"'),
        ("missing", "-999", "--missing -999"),
        ("missing", "-99,99", '--missing="-99,99"'),
        ("decimal_mark", "comma", "--decimal-mark comma"),
        ("group", "Firm's name; id", '''--group "Firm's name; id"'''),
        ("time", "$(date) `id`", "--time '$(date) `id`'"),
        ("labels", "TRUE", "--labels"),
        ("labels", "FALSE", "--no-labels"),
    ],
)
def test_a_question_shows_each_answer_as_a_flag_that_can_be_pasted(
    xlreg, command, monkeypatch, setting, value, flag
):
    given = []

    def ask(spec, _file):
        given.append(spec["options"].get(setting))
        raise Question("Is it so?", [Answer("No", setting, value), Answer("Yes", "keep", "all")])

    monkeypatch.setattr(api, "run_report", ask)
    assert xlreg(*command) == (1, "", f"xlreg: Is it so?\n  No:   {flag}\n  Yes:  --keep all\n")
    xlreg(*command, *shlex.split(flag))
    assert given[1] in (value, [value], value == "TRUE")


def in_shell(command, ending=""):
    line = shlex.join([sys.executable, "-m", "xlreg", *map(str, command)]) + ending
    return subprocess.run(line, shell=True, capture_output=True, cwd=ROOT)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="Needs /dev/full")
@pytest.mark.parametrize("ending", [" >/dev/full", " >&-", " --help >/dev/full"])
def test_an_output_that_is_full_or_closed_gets_one_line(command, ending):
    done = in_shell(command, ending)
    assert (done.returncode, done.stderr.count(b"\n"), done.stderr[:7]) == (1, 1, b"xlreg: ")


@posix
def test_a_closed_error_output_stops_nothing(command):
    assert b"SUMMARY OUTPUT" in in_shell(command, " 2>&-").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
def test_a_files_name_may_hold_any_bytes_and_steers_no_terminal(tmp_path):
    source, output = (
        tmp_path / os.fsdecode(b"caf\xe9\x1b[2J" + suffix) for suffix in (b".csv", b".xlsx")
    )
    source.write_text(DATA)
    flags = ["--y", "y", "--x", "x", "--all", "-o", output]
    for status, arguments in [(0, [source]), (1, [f"{source}.csv"]), (2, [source, source])]:
        done = in_shell(["report", *arguments, *flags])
        printed = done.stdout + done.stderr
        assert (done.returncode, b"\x1b" in printed, b"Traceback" in printed) == (status, 0, 0)
    assert openpyxl.load_workbook(output).active["A1"].value == "SUMMARY OUTPUT"


@posix
def test_a_run_that_is_told_to_end_leaves_no_draft(command, tmp_path):
    program = (
        "import pathlib, signal; from xlreg.hosts.cli.main import run;"
        "pathlib.Path.replace = lambda *_: signal.raise_signal(signal.SIGTERM); run()"
    )
    arguments = [sys.executable, "-c", program, *command, "-o", tmp_path / "out.xlsx"]
    done = subprocess.run(arguments, capture_output=True, cwd=ROOT)
    assert (done.returncode, os.listdir(tmp_path)) == (128 + signal.SIGTERM, ["d.csv"])
