"""An inverted index of some passages. It never changes; segments are merged into new ones."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from thoughtlog.adapters.search.words import Stems, is_word, words_in

Array = NDArray[Any]

ROW = np.dtype(
    [
        ("owner", "<u8"),
        ("digest", "<u8"),
        ("time", "<i8"),
        ("place", "<u4"),
        ("length", "<u4"),
        ("name", "<u2"),
        ("kind", "u1"),
    ]
)
"""One passage. `owner` and `digest` are fingerprints; `name` is an index into `Segment.names`."""

# These bound the memory that building, merging or searching a segment takes.
MOST_ROWS = 2**16 - 1
MOST_POSTINGS = 2_500_000
MOST_TERMS = 64
_WORDS_AT_A_TIME = 200_000

_MOST_COUNTED = 2**8 - 1
_STORED: tuple[DTypeLike, ...] = ("u1", "<u4", "u1", "<u4", ROW, "<u8", "<u8", "<u4", "<u2", "u1")


class IndexedPassage(NamedTuple):
    kind: int
    name: str
    owner: int
    place: int
    time: int
    digest: int
    text: str


class Term(NamedTuple):
    """A word of a query. It matches the words with its stem, and those that contain `fragment`."""

    stem: int
    fragment: bytes | None = None


class Matches(NamedTuple):
    """An entry for each term in each of a segment's rows that has it, by term and then by row."""

    ways: Array
    """Twice the term's number, and one more if the row has it only inside other words."""
    rows: Array
    counts: Array

    @property
    def terms(self) -> Array:
        return self.ways >> 1


class _Texts(NamedTuple):
    """Texts in one UTF-8 array, a line each, so that one scan finds any part of a word."""

    encoded: Array
    bounds: Array

    @classmethod
    def of(cls, texts: Sequence[bytes]) -> Self:
        bounds = np.zeros(len(texts) + 1, "<u4")
        bounds[1:] = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        return cls(np.frombuffer(b"\n".join([*texts, b""]), np.uint8), bounds)

    def one(self, number: int) -> str:
        return self.encoded[self.bounds[number] : self.bounds[number + 1] - 1].tobytes().decode()

    def containing(self, parts: Sequence[bytes | None]) -> tuple[Array, Array]:
        """For each text that contains one of `parts`, the part's number and the text's."""
        whole, found, spots = self.encoded.tobytes(), array("I"), array("I")
        for number, part in enumerate(parts):
            end = 0
            while part and (spot := whole.find(part, end)) >= 0:
                found.append(number)
                spots.append(spot)
                end = whole.index(b"\n", spot) + 1
        return np.asarray(found), self.bounds.searchsorted(spots, "right") - 1

    def all(self) -> list[bytes]:
        whole = self.encoded.tobytes()
        return [whole[start : end - 1] for start, end in pairwise(self.bounds.tolist())]


class _Postings(NamedTuple):
    """Posting lists, concatenated. `sizes` has the length of each word's list."""

    words: Array
    sizes: Array
    holders: Array
    counts: Array


@dataclass(frozen=True, eq=False)
class Segment:
    """An inverted index made only of arrays, so that its file can be searched in place."""

    names: _Texts
    vocabulary: _Texts
    rows: Array
    owners: Array
    """Those of the rows, sorted."""
    stems: Array
    starts: Array
    """Word `w` is in the rows `holders[starts[w] : starts[w + 1]]`, each `counts` times."""
    holders: Array
    counts: Array

    @classmethod
    def of(cls, entries: Iterator[IndexedPassage], stems: Stems) -> Self:
        """Takes entries until it is full."""
        names, vocabulary = _Numbering(), _Numbering()
        chunks = _Chunks(vocabulary)
        tables, postings = [np.empty(0, ROW)], []
        size = held = 0
        while size < MOST_ROWS and held < MOST_POSTINGS:
            rows, found, sizes = [], array("I"), []
            for kind, name, owner, place, time, digest, text in entries:
                before = len(found)
                found.extend(chain.from_iterable(map(chunks.__getitem__, text.split())))
                sizes.append(len(found) - before)
                rows.append((owner, digest, time, place, 0, names[name.encode()], kind))
                if len(found) > _WORDS_AT_A_TIME or size + len(rows) == MOST_ROWS:
                    break
            if not rows:
                break
            table, words = np.array(rows, ROW), np.array(found, np.int64)
            holders = np.repeat(np.arange(len(rows)), sizes)
            counted = np.array(chunks.counted, bool)[words]
            table["length"] = np.bincount(holders[counted], minlength=len(rows))
            tables.append(table)
            postings.append(_inverted(words, holders + size))
            size, held = size + len(rows), held + len(postings[-1].holders)
        stemmed = np.fromiter((stems.of(word.decode()) for word in vocabulary), "<u8")
        return cls._packed(names, vocabulary, np.concatenate(tables), stemmed, postings)

    @classmethod
    def merged(cls, parts: Sequence[tuple[Self, Array]]) -> Self:
        """From segments, each with a mask of the rows to keep. Their order is kept."""
        names, vocabulary = _Numbering(), _Numbering()
        tables, stems, postings = [], [], []
        size = 0
        for segment, alive in parts:
            table = segment.rows[alive]
            named = np.bincount(table["name"], minlength=len(segment.names.bounds) - 1) > 0
            table["name"] = names.numbers(segment.names.all(), named)[table["name"]]
            kept, known = alive[segment.holders], len(vocabulary)
            sizes = np.add.reduceat(kept, segment.starts[:-1], dtype=np.int32)
            used = sizes > 0
            words = vocabulary.numbers(segment.vocabulary.all(), used)
            moved = (np.cumsum(alive) - 1 + size).astype(np.uint16)
            holders, counts = moved[segment.holders[kept]], segment.counts[kept]
            tables.append(table)
            stems.append(segment.stems[used & (words >= known)])
            postings.append(_Postings(words[used], sizes[used], holders, counts))
            size += len(table)
        return cls._packed(
            names, vocabulary, np.concatenate(tables), np.concatenate(stems), postings
        )

    @classmethod
    def _packed(
        cls,
        names: Iterable[bytes],
        vocabulary: Iterable[bytes],
        rows: Array,
        stems: Array,
        postings: Sequence[_Postings],
    ) -> Self:
        """`postings` come in the order of their rows."""
        starts = np.zeros(len(stems) + 1, np.int32)
        for some in postings:
            starts[some.words + 1] += some.sizes
        starts = np.cumsum(starts, dtype=np.int32)
        holders, counts = np.empty(starts[-1], "<u2"), np.empty(starts[-1], np.uint8)
        free = starts.copy()
        for some in postings:
            spots = _ranges(free[some.words], some.sizes)
            holders[spots], counts[spots] = some.holders, some.counts
            free[some.words] += some.sizes
        texts = _Texts.of(list(names)), _Texts.of(list(vocabulary))
        return cls(*texts, rows, np.unique(rows["owner"]), stems, starts, holders, counts)

    @classmethod
    def from_parts(cls, parts: Sequence[memoryview]) -> Self:
        arrays = [np.frombuffer(*pair) for pair in zip(parts, _STORED, strict=True)]
        return cls(_Texts(*arrays[:2]), _Texts(*arrays[2:4]), *arrays[4:])

    def parts(self) -> list[bytes]:
        arrays = (self.rows, self.owners, self.stems, self.starts, self.holders, self.counts)
        pairs = zip((*self.names, *self.vocabulary, *arrays), _STORED, strict=True)
        return [np.asarray(*pair).tobytes() for pair in pairs]

    def matches(self, terms: Sequence[Term], alive: Array) -> Matches | None:
        """For all the terms at once, since most of a small segment's time is NumPy's overhead."""
        stems = np.array([term.stem for term in terms], np.uint64)
        forms = [(self.stems == stem).nonzero()[0] for stem in stems]
        numbers, words = self.vocabulary.containing([term.fragment for term in terms])
        if not (len(words) or any(map(len, forms))):
            return None
        is_other = self.stems[words] != stems[numbers]
        # One sort groups postings of 32 bits: term (7), row (16), inside a word (1) and count (8).
        tags = [number << 25 for number, some in enumerate(forms) for _ in range(len(some))]
        tagged = np.concatenate([np.array(tags, np.uint32), numbers[is_other] << 25 | 1 << 8])
        words = np.concatenate([*forms, words[is_other]])
        starts = self.starts[words].astype(np.int32)
        sizes = self.starts[words + 1].astype(np.int32) - starts
        spots = _ranges(starts, sizes).astype(np.intp)
        postings = tagged.repeat(sizes) | self.counts.take(spots)
        postings |= np.left_shift(rows := self.holders.take(spots), 9, dtype=np.uint32)
        postings = postings if alive.all() else postings[alive.take(rows)]
        return _grouped(postings) if len(postings) else None


def _grouped(postings: Array) -> Matches:
    """One entry for each term and row, which counts whole words only if there are any."""
    postings.sort()
    entries = postings >> 9
    is_first = np.ones(len(postings), bool)
    np.not_equal(entries[1:], entries[:-1], out=is_first[1:])
    firsts, further = postings[is_first], (~is_first).nonzero()[0]
    counts, owners = firsts & 0xFF, further - np.arange(1, len(further) + 1)
    further = postings.take(further)
    is_alike = further >> 8 == firsts.take(owners) >> 8
    np.add.at(counts, owners, (further & 0xFF) * is_alike)
    ways = (firsts >> 24).astype(np.uint8) & 0xFE | (firsts >> 8).astype(np.uint8) & 1
    counts = np.minimum(counts, _MOST_COUNTED).astype(np.uint8)
    return Matches(ways, (firsts >> 9).astype(np.uint16), counts)


def _inverted(words: Array, holders: Array) -> _Postings:
    pairs, counts = np.unique(words << 16 | holders, return_counts=True)
    distinct, sizes = np.unique(pairs >> 16, return_counts=True)
    counts = np.minimum(counts, _MOST_COUNTED).astype(np.uint8)
    return _Postings(distinct, sizes.astype(np.int32), (pairs & 0xFFFF).astype(np.uint16), counts)


def _ranges(starts: Array, sizes: Array) -> Array:
    """`sizes[0]` numbers from `starts[0]` on, then `sizes[1]` from `starts[1]`, and so on."""
    spots = (starts - sizes.cumsum(dtype=np.int32) + sizes).repeat(sizes)
    spots += np.arange(len(spots), dtype=np.int32)
    return np.asarray(spots)


class _Numbering(dict[bytes, int]):
    def __missing__(self, text: bytes) -> int:
        number = self[text] = len(self)
        return number

    def numbers(self, texts: list[bytes], used: Array) -> Array:
        """The number of each text that is used, and 0 for the others."""
        numbers = np.zeros(len(texts), np.int32)
        numbers[used] = [self[text] for text in compress(texts, used.tolist())]
        return numbers


class _Chunks(dict[str, tuple[int, ...]]):
    """A cache of the words in each run of non-space characters, since most runs recur."""

    def __init__(self, vocabulary: _Numbering) -> None:
        self._vocabulary = vocabulary
        self.counted = bytearray()
        """For each word, whether it counts towards a passage's length."""

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        words = self[chunk] = tuple(map(self._number, words_in(chunk)))
        return words

    def _number(self, word: str) -> int:
        number = self._vocabulary[word.encode()]
        if number == len(self.counted):
            self.counted.append(is_word(word))
        return number
