"""Refusals and warnings are written for the model that made the call. This rewords them."""

import re

from thoughtlog.kernel import Refusal
from thoughtlog.kernel.dispatch.definition import Toolbox

_PATH = re.compile(r"([a-z][\w.\[\]]*): ")
_SENTENCE_END = re.compile(r"(?<=[.?]) ")
_TOOL_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b|(?<= with )[a-z]+\b")
# Only a year that is too large gets past a date picker.
_BAD_PICK = re.compile(r"\S+\.(?:due|since): \S+ is not a time\.")
# The task's row has it, in the reader's zone.
_LEASE_END = re.compile(r" until \d{4}-[\d-]+T[\d:.]+Z(?=\. )")


def field_of(refusal: Refusal) -> str:
    """The last name in the path of the argument at fault: `text` for `facts[0].text`."""
    lead = _PATH.match(refusal.message)
    names = re.findall(r"[A-Za-z]\w*", refusal.field or (lead[1] if lead else ""))
    return names[-1] if names else ""


def for_person(message: str, tools: Toolbox, field: str | None = None) -> str:
    """Without the path of the argument `field`, and without advice on which tool to call next."""
    if _BAD_PICK.match(message):
        return "Pick an earlier day, in a year of four digits."
    message = message.replace("change their dependsOn", "untick it in their Edit form")
    message = _LEASE_END.sub("", message)
    if field and message.startswith(f"{field} "):
        message = "It" + message.removeprefix(field)
    lead = _PATH.match(message)
    cause, *advice = _SENTENCE_END.split(message[lead.end() if lead else 0 :])
    kept = [
        sentence
        for sentence in advice
        if not sentence.startswith("A valid call")
        and set(_TOOL_NAME.findall(sentence)).isdisjoint(tools.names())
    ]
    # An id such as n4 or f_7k2m keeps its case, as does a name that starts a whole sentence.
    is_word = lead and cause.partition(" ")[0].isalpha()
    return " ".join([cause[0].upper() + cause[1:] if is_word else cause, *kept])
