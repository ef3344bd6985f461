"""The file that carries a request on a Mac, and requests that make no sense."""

import struct
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlreg.errors import XlregError
from xlreg.hosts.excel.mac import decode, encode, reply_to
from xlreg.hosts.excel.requests import answer

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)
leaves = st.floats(allow_nan=False) | st.booleans() | st.text(st.characters())


@quick
@given(st.lists(st.lists(leaves).map(tuple)).map(tuple))
def test_numbers_and_text_cross_unchanged(value):
    assert decode(encode(value)) == value


def test_an_error_is_read_as_com_delivers_it():
    # #N/A, in xlwings' table of cell errors.
    assert decode(b"\x05" + struct.pack("<i", 2042)) == -2146826246


def test_what_is_left_of_a_longer_message_is_ignored():
    assert decode(encode(["about"]) + b"left over") == ("about",)


@pytest.mark.parametrize(
    "message",
    [
        b"",
        b"\x07",
        b"\x01\x00\x00",
        b"\x02\xff\xff\xff\x7f",
        b"\x02\xff\xff\xff\xff",
        b"\x06\xff\xff\xff\x7f\x00",
        b"\x06\x01\x00\x00\x00" * 5000,
    ],
    ids=["empty", "tag", "cut number", "huge text", "negative size", "huge list", "deep"],
)
def test_a_damaged_message_is_refused(message):
    with pytest.raises(XlregError, match="damaged"):
        decode(message)


@quick
@given(st.integers(0, 200), st.binary(max_size=3), st.integers(0, 3))
def test_any_damage_to_a_request_still_gets_a_reply(place, added, removed):
    column = ["areas", ["Sheet1", 1.0, 1.0, [[1.0], [2.0], [4.0]], False, False, False]]
    whole = encode(["cell", "REG_COEF", [column, ["array", [[1.0], [2.0], [3.0]]]]])
    reply = decode(reply_to(whole[:place] + added + whole[place + removed :]))
    assert reply[0] in ("value", "table", "refused")


@pytest.mark.parametrize(
    "malformed",
    [(), None, ("cell",), ("cell", "REG_F", (("array", ()), 1.0)), ("discard", 1.0)],
    ids=["empty", "no list", "no function", "empty array", "number for a path"],
)
def test_a_malformed_request_is_refused(malformed):
    assert answer(malformed)[0] == "refused"


@pytest.mark.parametrize("name", ["__import__", "os.system", "answer"])
def test_a_request_can_call_only_the_catalogue(name):
    assert answer(("cell", name, ()))[0] == "refused"


@pytest.mark.parametrize("folder", ["homework", "homework/xlreg-1", "xlreg-1/.."])
def test_discard_removes_only_xlreg_s_temporary_folders(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    kept = tmp_path / folder / "essay.xlsx"
    (tmp_path / "xlreg-1").mkdir()
    kept.parent.mkdir(parents=True, exist_ok=True)
    kept.touch()
    assert answer(("discard", str(kept)))[0] == "refused"
    assert kept.exists()
