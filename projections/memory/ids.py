"""The ids of facts. They are made from where a fact was first written, and never from its text."""

import re
from hashlib import sha256

# Crockford's base 32, which leaves out the letters that look like digits.
_ALPHABET = b"0123456789abcdefghjkmnpqrstvwxyz"
_AS_LETTERS = _ALPHABET * 8
_LENGTH = 8

FACT_ID = re.compile(rf"f_[{_ALPHABET.decode()}]{{{_LENGTH}}}")


def fact_id(position: int, time: int, mention: int, attempt: int = 0) -> str:
    """`mention` counts the texts that the record gave its memory before this one.

    Stored references hold these ids, so the formula can never change. The time sets apart the
    facts of two stores, and `attempt` counts the ids that were already taken.
    """
    digest = sha256(b"%d %d %d %d" % (position, time, mention, attempt)).digest()
    return "f_" + digest[:_LENGTH].translate(_AS_LETTERS).decode()


def is_fact_id(text: str) -> bool:
    return bool(FACT_ID.fullmatch(text.lower()))


def is_fact_reference(text: str) -> bool:
    """Whether it is `fact:<id>`, as callers write it and files hold it."""
    return text.startswith("fact:") and is_fact_id(text.removeprefix("fact:"))
