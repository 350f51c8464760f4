"""The text of a method's step, which is what search, briefings and exports read."""

import re
from collections.abc import Container, Iterator
from typing import Any

from thoughtlog.kernel.wording import heading, shortened

_LONGEST = 20_000
# Their values are names within the call, which mean nothing to a reader.
_REFERENCES = re.compile(r"id|ids|inputs|type|kind|source|target|contains|from|to|.*Ids?")
_NAMES = """name label statement content text question category cause failure_mode
    description""".split()


def step_text(subject: str, finding: str, data: dict[str, Any], without: Container[str]) -> str:
    """The subject, the finding, and then whatever else the caller wrote, once."""
    lines, seen = [subject, *([finding] if finding else [])], {subject}
    for key, value in data.items():
        if key in without:
            continue
        if texts := [text for text in dict.fromkeys(_texts(key, value)) if text not in seen]:
            seen.update(texts)
            lines.append(f"{heading(key)}: {'; '.join(texts)}")
    return shortened("\n\n".join(lines), _LONGEST)


def _texts(key: str, value: Any) -> Iterator[str]:
    """One for each item."""
    if isinstance(value, dict):
        if text := _item(value):
            yield text
    elif isinstance(value, list):
        for item in value:
            if not isinstance(item, int | float):
                yield from _texts(key, item)
    elif isinstance(value, str) and value.strip() and not _REFERENCES.fullmatch(key):
        yield value


def _item(fields: dict[str, Any]) -> str:
    """Such as `v1 (pros: a, b)`. The brackets keep its details from reading as further items."""
    texts = {key: text for key, value in fields.items() if (text := ", ".join(_texts(key, value)))}
    name = next((texts.pop(key) for key in _NAMES if key in texts), "")
    details = "; ".join(f"{heading(key).lower()}: {text}" for key, text in texts.items())
    if not name and len(texts) == 1 and isinstance(fields[only := next(iter(texts))], str):
        return texts[only]
    return f"{name} ({details})".lstrip() if details else name
