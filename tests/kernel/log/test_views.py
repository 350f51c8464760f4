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


def test_another_process_s_write_costs_one_scan_and_no_look_at_the_index(
    store, connect, monkeypatch
):
    other, log, asked = connect(), store.runtime.log, []
    store.call("remember", text="The first")
    other.call("remember", text="From elsewhere")
    for name in ("scan", "labelled"):
        real = getattr(log, name)
        monkeypatch.setattr(log, name, lambda *given, real=real: asked.append(real) or real(*given))
    store.call("remember", text="The second")
    assert [one.__name__ for one in asked] == ["scan"]


def test_a_damaged_label_hides_no_record(store, connect, monkeypatch):
    store.call("remember", text="The first")
    connect().call("remember", text="From elsewhere")
    scan = store.runtime.log.scan

    def damaged_scan(after, upto):
        return [(at, stored.replace(b"memory/", b"mimory/", 1)) for at, stored in scan(after, upto)]

    monkeypatch.setattr(store.runtime.log, "scan", damaged_scan)
    assert store.call("read_graph")["entities"][0]["observations"][-1] == "From elsewhere"
