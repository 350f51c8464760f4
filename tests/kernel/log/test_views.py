def test_a_lone_writer_reads_no_stream_again(store, monkeypatch):
    store.call("remember", text="The first")
    asked, labelled = [], store.runtime.log.labelled
    monkeypatch.setattr(
        store.runtime.log, "labelled", lambda *given: asked.append(given) or labelled(*given)
    )
    store.call("remember", text="The second")
    [notes] = store.call("read_graph")["entities"]
    assert (notes["observations"], asked) == (["The first", "The second"], [])


def test_a_stream_that_was_empty_shows_what_another_process_wrote(store, connect):
    before = store.call("read_graph")
    connect().call("remember", text="From elsewhere")
    store.call("list_tasks")  # its own record comes after the other's
    assert store.call("read_graph")["entities"][0]["observations"] == ["From elsewhere"]
    assert store.call("read_graph", at=before["position"])["entities"] == []
