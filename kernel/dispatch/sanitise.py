"""Makes any decoded JSON safe to store and to send back, and enforces the size limits."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from thoughtlog.kernel.dispatch import limits
from thoughtlog.kernel.refusal import Refusal
from thoughtlog.kernel.wording import shortened

_SURROGATE = re.compile("[\ud800-\udfff]")
_KEPT_OF_A_REFUSED_TEXT = 1_000


def whole_characters(text: str) -> str:
    """`text` with each half of a surrogate pair that stands alone replaced by U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plain_numbers(items: Sequence[Any]) -> bool:
    """Whether a list needs no check item by item, which a large matrix would spend seconds on."""
    return all(type(item) in (float, int) and -1e18 < item < 1e18 for item in items)


class Sanitiser:
    """Cleans one request. `clean` never fails; `refusal` is the first limit exceeded."""

    def __init__(self, text_limit: int = limits.TEXT_CHARACTERS) -> None:
        self.text_limit = text_limit
        self.refusal: Refusal | None = None
        self.warnings: list[str] = []

    def clean(self, value: Any, path: str = "", depth: int = 1) -> Any:
        if isinstance(value, str):
            return self._text(value, path, self.text_limit)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int):
            if limits.INTEGERS.start <= value < limits.INTEGERS.stop:
                return int(value)
            return self._refuse("out_of_range", path, "an integer may have at most 18 digits")
        if isinstance(value, float):
            if math.isfinite(value):
                return float(value)
            return self._refuse("out_of_range", path, f"{value} is not a finite number")
        is_list = isinstance(value, (list, tuple))
        if not (is_list or isinstance(value, (dict, Mapping))):  # dict is the quick check
            return self._refuse("invalid_argument", path, f"a {type(value).__name__} is not JSON")
        if depth > limits.NESTING:
            cause = f"nesting is limited to {limits.NESTING} levels. Flatten it"
            return self._refuse("too_deep", re.split(r"[.\[]", path)[0], cause)
        if len(value) > limits.LIST_ITEMS:
            cause = f"{len(value):,} items, and the limit is {limits.LIST_ITEMS:,}. Split the call"
            return self._refuse("too_many_items", path, cause)
        if not is_list:
            cleaned = {}
            for key, item in value.items():
                key = self._text(str(key), f"a key of {path or 'arguments'}", limits.KEY_CHARACTERS)
                cleaned[key] = self.clean(item, f"{path}.{key}" if path else key, depth + 1)
            return cleaned
        if plain_numbers(value):
            return list(value)
        return [self.clean(item, f"{path}[{i}]", depth + 1) for i, item in enumerate(value)]

    def _text(self, text: str, path: str, limit: int) -> str:
        if len(text) > limit:
            cause = f"{len(text):,} characters, and the limit is {limit:,}. Split the text"
            self._refuse("text_too_long", path, cause)
            text = shortened(text, _KEPT_OF_A_REFUSED_TEXT)
        repaired = whole_characters(text)
        if repaired != text:
            self.warnings.append(f"{path}: half of a surrogate pair was replaced with U+FFFD.")
        return str(repaired)

    def _refuse(self, code: str, path: str, cause: str) -> str:
        path = shortened(path, 200)
        self.refusal = self.refusal or Refusal(code, f"{path}: {cause}.", path)
        return f"<{code}>"
