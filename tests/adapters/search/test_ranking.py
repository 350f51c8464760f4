import math
import random
import unicodedata

import pytest

from tests.adapters.search.support import hits, remember, texts

FORMS = {
    "we migrated the queues": "migration queue",
    "the children wrote it": "child writing",
    "Café Zoë": "cafe ZOE",
    "Hauptstraße": "HAUPTSTRASSE",
    "ﬁnal ＡＢＣ": "abc",
    "call getRateLimit()": "rate limits",
    "see max_retry_count": "retries",
    "она читает книги": "книга",
    "οι δρόμοι": "δρομος",
    "قرأت الكتاب": "كتاب",
    "שָׁלוֹם": "שלום",
    "नई किताबें": "किताब",
    "我们选择了数据库": "数据库",
    "猫が好きです": "猫",
    "서울에서 만나요": "서울",
    "ฉันชอบกาแฟมาก": "กาแฟ",
    "shipped 🎉": "🎉",
    "a <=> b": "<=>",
    "\u200b": "e18",
    "the office in Wrocław": "wroclaw",
    "ışık": "isik",
    "Ærø": "aero",
    "built on Node.js": "nodejs",
    "the Wi-Fi is slow": "wifi",
}


def test_a_word_is_found_in_any_form_and_script(store):
    remember(store, *FORMS)
    assert {text: texts(store, query)[0] for text, query in FORMS.items()} == {t: t for t in FORMS}


def test_the_language_of_latin_text_can_be_chosen(connect):
    remember(connect(), "les chevaux")
    assert texts(connect(), "cheval") == []
    assert texts(connect(THOUGHTLOG_SEARCH_LANGUAGE="French"), "cheval") == ["les chevaux"]
    refusal = connect(THOUGHTLOG_SEARCH_LANGUAGE="elvish").refused("recall", query="cheval")
    assert refusal["field"] == "THOUGHTLOG_SEARCH_LANGUAGE"


def test_punctuation_is_text_and_never_syntax(store):
    remember(store, "tea", "milk", "uses C", "uses C++", "uses C#")
    for query in ('"tea', "tea*", "-tea", "NOT tea", "text:tea", "(tea", "tea\\", "[tea]+ AND"):
        assert texts(store, query) == ["tea"]
    assert [texts(store, query)[0] for query in ("c++", "c#")] == ["uses C++", "uses C#"]
    assert texts(store, ".*") == []


@pytest.mark.slow
def test_whatever_a_substring_search_finds_is_found(store):
    stored = [*FORMS, "to be or not to be", "v2.10.3-rc1, at a/b.py:17", "it's 5% of €3 ... ok?!"]
    stored.remove("\u200b")
    remember(store, *stored)
    draw = random.Random(3)
    for text in stored * 12:
        start = draw.randrange(len(text))
        query = text[start : start + draw.choice([1, 2, 3, 5, 9])].strip()
        if any(unicodedata.category(letter) != "Mn" for letter in query):
            assert text in texts(store, query, limit=50), query


def test_scores_are_those_of_bm25(store):
    stored = ["fig fig plum", "fig", "plum kiwi kiwi kiwi kiwi", "kiwi", "lime"]
    remember(store, *stored)
    documents = [[f"e{i}", "x", *text.split()] for i, text in enumerate(stored)]
    mean = sum(map(len, documents)) / len(documents)

    def score(words, term):
        holding = sum(term in other for other in documents)
        idf, count = math.log(1 + (5 - holding + 0.5) / (holding + 0.5)), words.count(term)
        return idf * count * 1.9 / (count + 0.9 * (0.6 + 0.4 * len(words) / mean))

    expected = {
        text: score(words, "plum") + score(words, "fig")
        for text, words in zip(stored[:3], documents, strict=False)
    }
    found = {hit["text"]: hit["score"] for hit in hits(store, "the plum or a fig")}
    assert found == pytest.approx(expected, rel=1e-3)


def test_the_phrase_comes_before_its_words_and_a_word_before_a_part_of_one(store):
    remember(store, "tea green", "green tea", "green tea, or tea green, whichever", "steam")
    assert texts(store, "green tea")[-2:] == ["tea green", "steam"]


def test_a_neighbour_lends_its_words_but_makes_no_hit(store):
    remember(store, "which database", "we chose Postgres", "unrelated", name="a")
    remember(store, "which editor", "we chose Emacs", name="b")
    assert texts(store, "chose")[0] in ("we chose Postgres", "we chose Emacs")
    found = hits(store, "database chosen")
    scores = {hit["text"]: hit["score"] for hit in found}
    assert set(scores) == {"which database", "we chose Postgres", "we chose Emacs"}
    assert scores["we chose Postgres"] > scores["we chose Emacs"]


def test_a_very_long_query_is_cut_and_says_so(store):
    remember(store, "w0", "w99", "x" * 2000)
    result = store.call("recall", query=" ".join(f"w{number}z" for number in range(100)) + " w99")
    assert (result["hits"], "first 64 words" in result["warnings"][0]) == ([], True)
    assert len(hits(store, "x" * 2000)) == 1


def test_each_of_64_terms_scores_by_its_whole_words_or_else_by_those_around_it(store):
    chance, terms = random.Random(3), [f"t{number:02}ak" for number in range(64)]
    spellings = [form for term in terms for form in (term, f"{term}s", f"un{term}", f"re{term}")]
    stored = [" ".join(chance.choices(spellings, k=40)) for _ in range(12)]
    stored.append(" ".join([terms[-1]] * 200 + [f"{terms[-1]}s"] * 200))
    remember(store, *stored)
    documents = [text.split() for text in stored]
    mean = sum(len(words) + 2 for words in documents) / len(stored)

    def score(words, term):
        def wholes(some):
            return sum(word.startswith(term) for word in some)

        count = wholes(words) or sum(term in word for word in words)
        holding = sum(
            bool(wholes(some) or (not wholes(words) and term in " ".join(some)))
            for some in documents
        )
        idf = math.log(1 + (len(stored) - holding + 0.5) / (holding + 0.5))
        count, share = min(count, 255), 1 if wholes(words) else 0.3
        return share * idf * count * 1.9 / (count + 0.9 * (0.6 + 0.4 * (len(words) + 2) / mean))

    expected = sorted(sum(score(words, term) for term in terms) for words in documents)
    found = sorted(hit["score"] for hit in hits(store, " ".join(terms), limit=20))
    assert found == pytest.approx(expected, rel=1e-3)
