"""A stored session as a document."""

from msgspec import structs

from testkit import sample_sessions
from testkit.connections import shared
from thoughtlog.adapters.exporters.cards import draw_flow
from thoughtlog.adapters.exporters.graph import flow
from thoughtlog.adapters.exporters.memo import Memo
from thoughtlog.adapters.exporters.sessions import Converted, document_of
from thoughtlog.adapters.exporters.svg import paint
from thoughtlog.projections.session.fold import SESSION


def document(store, session, kept=None, at=None):
    snapshot = store.runtime.now().at(at)
    made = document_of(snapshot, snapshot.state(SESSION, session), store.runtime.tools, kept)
    return structs.replace(made, surroundings=None)


def listed_by_why(store, session, **more):
    pages = store.pages("why", sessionId=session, **more)
    return {one["ref"].partition("#")[2] for page in pages for one in page["support"]}


def test_the_path_to_an_answer_is_what_why_lists(store):
    name = "web-crawler-system-design-bote-estimation-b8cf4764.json"
    session = sample_sessions.retold(store, shared("thought-graph", name))
    assert set(document(store, session).support) == listed_by_why(store, session)


def test_each_answer_keeps_its_own_path(store):
    session = sample_sessions.queue_choice(store)
    store.call("finalize_thinking", sessionId=session, answer="The outbox", basedOn=["n6"])
    first, second = (call for call in document(store, session).calls if call.answer)
    assert set(first.support) == listed_by_why(store, session, at=str(first.position))
    assert second.support == ("n1", "n2", "n4", "n6", "n10")


def test_a_document_and_a_drawing_made_from_the_last_equal_new_ones(store):
    session, kept, memo = sample_sessions.queue_choice(store), Converted(), Memo()
    fork, end = sample_sessions.what_if(store, session), store.runtime.now().position
    moments = [(session, at) for at in (*range(1, 13), 4, 11)]
    for one, at in [*moments, *((fork, at) for at in range(13, end + 1))]:
        made = document(store, one, kept, str(at))
        assert made == document(store, one, at=str(at))
        drawn = paint(draw_flow(flow(made, memo), memo=memo), memo=memo)
        assert drawn == paint(draw_flow(flow(made)))
