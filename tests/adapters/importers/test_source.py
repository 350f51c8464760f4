from pathlib import Path

import pytest

from testkit.connections import environment
from testkit.invoking import invoke
from thoughtlog.adapters.importers.source import Source
from thoughtlog.kernel.dispatch import limits

LINE = '{"type":"entity","name":"%s","entityType":"p","observations":[]}\n'
WESTERN = ["plain", "é", "Zoë", "“x” \u2013 €5", "£", "a\x1b$B", '<meta charset="koi8-r">é']
OTHER = ["日本語", "Привет", "🙂", "Ã©", "\ufffd", "+AGE- ~{ab~}"]


def read(content):
    source = Source(Path("memory.jsonl"), content)
    return source.original, source.oddities


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_one_short_line_is_enough_to_tell_unicode(encoding):
    for name in WESTERN + OTHER:
        assert read((LINE % name).encode(encoding)) == (LINE % name, [])


@pytest.mark.parametrize("before", [0, 20_000])
def test_windows_1252_is_read_and_reported(before):
    for name in WESTERN[1:5]:
        text = LINE % "plain" * before + LINE % name
        assert read(text.encode("cp1252")) == (
            text,
            ["The file is not UTF-8, so it was read as Windows-1252."],
        )


@pytest.mark.parametrize(
    ("encoding", "damage"),
    [("utf-8", b"\xff"), ("utf-8", b"\xc3"), ("utf-8-sig", b"\xe9"), ("utf-16", b"{")],
)
def test_a_cut_or_damaged_byte_spoils_no_other_character(encoding, damage):
    for name in ["Zoë", "日本語"]:
        assert read((LINE % name).encode(encoding) + damage) == (
            LINE % name + "\ufffd",
            ["Line 2 has bytes that are not text. U+FFFD stands for them."],
        )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", ["\0" * 20, "\0" * 4096, "\x1a"], ids=len)
def test_padding_does_not_hide_the_encoding(encoding, padding):
    text = LINE % "Zoë" * 2 + padding + LINE % "Bob"
    assert read(text.encode(encoding))[0] == text


@pytest.mark.parametrize("command", ["import", "sync"])
def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch, command):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    (file := tmp_path / "large.jsonl").write_text(LINE)
    done = invoke(environment(tmp_path), command, file if command == "import" else tmp_path)
    assert "large.jsonl has over 10 bytes" in done.err
