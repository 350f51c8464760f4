import weakref
from bisect import bisect_left

from hypothesis import given, settings
from hypothesis import strategies as st

from thoughtlog.projections.memory import table as tables

KEYS = st.integers(0, 40)
BATCH = st.tuples(
    st.lists(st.tuples(KEYS, st.none() | st.integers(0, 9))), st.booleans(), st.booleans()
)


@settings(max_examples=60)
@given(batches=st.lists(BATCH, max_size=8), probe=KEYS)
def test_every_version_of_a_table_stays_equal_to_a_dict(monkeypatch, batches, probe):
    monkeypatch.setattr(tables, "_PAGE_ROWS", 3)
    monkeypatch.setattr(tables, "_MOST_PATCHES", 2)
    versions = [(tables.Table.of(int, int), {})]
    for changes, is_packed, is_buffered in batches:
        last, expected = versions[-1][0], dict(versions[-1][1])
        editor = last.buffer() if is_buffered else last.edit()
        for key, value in changes:
            editor.remove(key) if value is None else editor.put(key, value)
            expected[key] = value
            assert (editor.get(key), editor.get(probe)) == (value, expected.get(probe))
        table = editor.freeze()
        table = table.unpack(*table.pack()) if is_packed else table
        versions.append((table, {k: v for k, v in expected.items() if v is not None}))
    for table, expected in versions:
        keys = sorted(expected)
        at = bisect_left(keys, probe)
        assert list(table.items()) == sorted(expected.items())
        assert [key for key, _ in table.items(probe)] == keys[at:]
        assert table.get(probe) == expected.get(probe)
        assert table.first_from(probe) == next(table.items(probe), None)
        assert table.around(probe, 5) == keys[max(at - 5, 0) : at + 5]


def test_a_summary_is_kept_as_long_as_its_page():
    def keys_of(rows):
        return set(rows[0])

    def grown(table, key):
        (editor := table.edit()).put(key, 0)
        return editor.freeze()

    table = grown(tables.Table.of(int, int), 1)
    kept = weakref.ref(next(table.summaries(0, 9, keys_of)))
    assert next(table.summaries(0, 9, keys_of)) is kept()
    table = grown(table, 2)
    assert (kept(), *table.summaries(0, 9, keys_of)) == (None, {1, 2})
