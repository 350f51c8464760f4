"""Narrows a substring search to the few entities that can match, without opening the others.

A sieve covers a run of slots. It keeps the words of each slot, and a bit for every four bytes in a
row among them. It never forgets a word, so what passes must still be checked against the entity.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from struct import unpack_from
from unicodedata import normalize

from msgspec import Struct
from pyrsistent import PVector

from thoughtlog.kernel.letters import basic_letters

_SLOTS = 64
_BITS = 32749  # a prime, so that the remainder depends on all four bytes
_FULL_BLOCK = 16 * 1024
_WORTH_NUMPY = 2_000  # slots
_EMPTY_BLOCK = b"\n" * (_SLOTS - 1)


class Sieve(Struct, frozen=True, array_like=True, gc=False):
    bits: bytes = bytes(_BITS // 8 + 1)
    blocks: tuple[bytes, ...] = (_EMPTY_BLOCK,)
    """Each has a line of words for every slot. Only the last grows, so a write copies little."""


def forms_of(text: str) -> tuple[str, ...]:
    """Without case: as it is and, where accents are separate characters, with them joined."""
    joined = normalize("NFC", text)
    return (text.casefold(),) if joined == text else (text.casefold(), joined.casefold())


def loose_forms_of(text: str) -> tuple[str, ...]:
    """The same, and as it is typed with basic letters."""
    forms = forms_of(text)
    return forms if (basic := basic_letters(forms[-1])) in forms else (*forms, basic)


def words_of(text: str) -> list[bytes]:
    """Each of these is part of one word of any text that contains `text`, in whatever case."""
    return text.casefold().encode().split()


def with_texts(sieves: PVector[Sieve], texts: Mapping[int, list[str]]) -> PVector[Sieve]:
    """`sieves`, knowing also the further texts of some slots."""
    if not texts:
        return sieves
    runs: dict[int, dict[int, list[str]]] = defaultdict(dict)
    for slot, added in texts.items():
        runs[slot // _SLOTS][slot % _SLOTS] = added
    grown = sieves.extend([Sieve()] * (max(runs) + 1 - len(sieves)))
    with_bits = _with_bits_by_numpy if len(texts) >= _WORTH_NUMPY else _with_bits
    for run, by_line in runs.items():
        blocks, fresh = _extended(grown[run].blocks, by_line)
        grown = grown.set(run, Sieve(with_bits(grown[run].bits, fresh), blocks))
    return grown


def candidates(sieves: Sequence[Sieve], words: Sequence[bytes]) -> Iterator[int]:
    """In order, the slots in which each of `words` occurs or once did."""
    sieves = list(sieves)  # quicker to index than a persistent vector
    runs: Sequence[int] = range(len(sieves))
    for bit in {quad % _BITS for word in words for quad in _quads_of(word)}:
        byte, mask = bit >> 3, 1 << (bit & 7)
        if not (runs := [run for run in runs if sieves[run].bits[byte] & mask]):
            return
    longest, *others = sorted(set(words), key=len, reverse=True)
    for run in runs:
        if any(longest in block for block in sieves[run].blocks):
            for number, line in enumerate(_lines_of(sieves[run])):
                if longest in line and all(word in line for word in others):
                    yield run * _SLOTS + number


def _lines_of(sieve: Sieve) -> Iterable[bytes]:
    split = [block.split(b"\n") for block in sieve.blocks]
    return split[0] if len(split) == 1 else map(b" ".join, zip(*split, strict=True))


def _extended(
    blocks: tuple[bytes, ...], texts: Mapping[int, list[str]]
) -> tuple[tuple[bytes, ...], bytes]:
    """The blocks with these texts, and the words that are new in a line."""
    blocks += (_EMPTY_BLOCK,) * (len(blocks[-1]) > _FULL_BLOCK)
    lines = blocks[-1].split(b"\n")
    fresh: set[bytes] = set()
    for number, added in texts.items():
        words = set(words_of(" ".join(loose_forms_of(" ".join(added)))))
        words.difference_update(lines[number].split())
        lines[number] = b" ".join([lines[number], *words])
        fresh |= words
    return (*blocks[:-1], b"\n".join(lines)), b" ".join(fresh)


def _with_bits(old: bytes, text: bytes) -> bytes:
    bits = bytearray(old)
    for quad in _quads_of(text):
        bit = quad % _BITS
        bits[bit >> 3] |= 1 << (bit & 7)
    return bytes(bits)


def _with_bits_by_numpy(old: bytes, text: bytes) -> bytes:
    import numpy as np

    bits = np.unpackbits(np.frombuffer(old, np.uint8), bitorder="little")
    bits[np.ndarray(max(len(text) - 3, 0), "<u4", text, strides=1) % _BITS] = 1
    return np.packbits(bits, bitorder="little").tobytes()


def _quads_of(text: bytes) -> Iterator[int]:
    """Every four bytes in a row, as a number."""
    return chain.from_iterable(
        unpack_from(f"<{(len(text) - offset) // 4}I", text, offset)
        for offset in range(min(4, len(text)))
    )
