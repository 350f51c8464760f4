"""The steps that computing tools add, as the exports and the viewer show them."""

import json
import re

import pytest

from testkit.connections import shared
from tests.adapters.exporters.documents import step
from thoughtlog.adapters.exporters import FORMATS, render
from thoughtlog.adapters.exporters.sessions import document_of
from thoughtlog.adapters.exporters.wording import wording_of
from thoughtlog.projections.session.fold import SESSION


def words(text):
    return set(re.findall(r"[^\W_]+", text.lower()))


@pytest.mark.slow
@pytest.mark.parametrize("family", ["modes", "methods"])
def test_every_sample_call_is_drawn_and_none_of_its_text_is_lost(family, store, caplog):
    session = store.call("begin_thinking", problem="Everything")["sessionId"]
    for line in shared("calls", f"{family}.jsonl").read_text(encoding="utf-8").splitlines():
        if not (call := json.loads(line))["tool"].startswith("session"):
            store.send(call["tool"], call["arguments"] | {"sessionId": session})
    now = store.runtime.now()
    with caplog.at_level("DEBUG", "thoughtlog.adapters.exporters"):
        document = document_of(now, now.state(SESSION, session), store.runtime.tools)
    assert "could not draw" not in caplog.text
    assert sum(bool(one.figures) for one in document.steps) > 25
    for one in document.steps:
        assert words(one.content) <= words(wording_of(one).whole)
    for name in FORMATS:
        is_abridged = name in ("adr", "summary")
        assert (document.id[:8] if is_abridged else document.steps[-1].id) in render(document, name)


def test_a_methods_text_comes_apart_into_subject_finding_and_arguments():
    content = "Late parcels\n\nTwo causes.\n\nRoot causes: packing\n\nand printing\n\nOwner: Ops"
    data = {"problem": "Late parcels", "rootCauses": ["packing\n\nand printing"], "owner": "Ops"}
    fields = {"title": "Fishbone: Late parcels", "tool": "fishbone", "result": {"count": 2}}
    assert wording_of(step(2, content=content, data=data, **fields)) == (
        *("Fishbone", "Late parcels", "Two causes."),
        [("Root causes", "packing\n\nand printing"), ("Owner", "Ops")],
    )


@pytest.mark.parametrize("fields", [{}, {"data": {"owner": "One\n\nOwner: two"}, "tool": "think"}])
def test_what_a_model_wrote_itself_stays_in_one_piece(fields):
    written = step(2, title="Notes", content="One\n\nOwner: two", result={"x": 1}, **fields)
    assert wording_of(written) == ("Notes", written.content, "", [])
