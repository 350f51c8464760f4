from pyrsistent import pvector

from thoughtlog.projections.memory import sieve

TEXTS = {0: ["Wrocław café", "a"], 63: ["ab"], 64: ["abc"], 130: [""], 200: ["the last CAFÉ"]}


def test_a_large_fold_sets_the_same_bits_as_a_small_one(monkeypatch):
    def grown():
        return sieve.with_texts(sieve.with_texts(pvector(), TEXTS), {0: ["further words"]})

    small = grown()
    monkeypatch.setattr(sieve, "_WORTH_NUMPY", 0)
    assert grown() == small
    assert list(sieve.candidates(grown(), [b"cafe"])) == [0, 200]
