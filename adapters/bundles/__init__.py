"""Carries one session, with its whole history, to another store. See docs/reference/audit.md."""

import re

NAME = "bundle"
EXTENSION = ".bundle"
MARK = "thoughtlog-bundle"

_HEADING = re.compile(rf'"format"\s*:\s*"{MARK}"')


def recognises(text: str) -> bool:
    """Even one that was cut short. A formatter that sorts keys moves the heading to the end."""
    return bool(_HEADING.search(text[:500] + text[-500:]))
