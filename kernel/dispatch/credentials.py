"""Finds text that is likely a credential. It gives the kinds, and never the text itself.

The patterns do not come from detect-secrets. Its version 1.5 needs Requests, lacks the
`github_pat_`, `sk-ant-` and `AIza` forms, and has patterns that take quadratic time.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

from msgspec.msgpack import decode

from thoughtlog.kernel.dispatch.call import Call
from thoughtlog.kernel.shapes import texts_in

_STORED = "A likely secret is now in the history"


class _Kind(NamedTuple):
    name: str
    markers: str
    """In lower case. The pattern is compiled and run only on a text that has one of these."""
    pattern: str
    """Its group `value`, or else all of it, must be no placeholder."""


def _token(name: str, prefixes: str, rest: str) -> _Kind:
    """It starts only where a word does, so that a long word is read once."""
    starts = "|".join(map(re.escape, prefixes.split()))
    return _Kind(name, prefixes.lower(), rf"(?<![A-Za-z0-9])(?:{starts}){rest}")


def _random(length: int) -> str:
    """Unlike a name made of words, it has a capital and a digit."""
    return rf"(?=[\w-]{{0,60}}[A-Z])(?=[\w-]{{0,60}}\d)[\w-]{{{length}}}"


_KINDS = (
    _token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{36}"),
    _token("a GitHub token", "github_pat_", _random(60)),
    _token("a GitLab token", "glpat- gldt- glrt-", _random(20)),
    _token("an AWS key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    _token("an Azure key", "AccountKey=", r"[A-Za-z0-9+/]{86}=="),
    _token("a Google key", "AIza", r"[\w-]{35}(?![\w-])"),
    _token("a Google key", "GOCSPX-", _random(28)),
    _token("an API key", "sk-", rf"(?=ant-|proj-|svcacct-|admin-|[A-Za-z0-9]{{40}}){_random(40)}"),
    _token("a Stripe key", "sk_live_ rk_live_", r"[A-Za-z0-9]{24}"),
    _token("a Slack token", "xoxb- xoxp- xoxa- xoxs- xapp-", r"\d{1,16}-[A-Za-z0-9-]{20}"),
    _token("a Slack webhook", "hooks.slack.com/services/", r"T\w{5,15}/B\w{5,15}/\w{20}"),
    _token("an npm token", "npm_", r"[A-Za-z0-9]{36}\b"),
    _token("a PyPI token", "pypi-AgE", r"[\w-]{70}"),
    _token("a Hugging Face token", "hf_", r"(?=[a-z0-9]{0,33}[A-Z])[A-Za-z0-9]{34}\b"),
    _token("a SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    _Kind("a JSON web token", ".eyj", r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20}"),
    _Kind(
        "a private key",
        "-----begin",
        r"PRIVATE KEY(?: BLOCK)?-----(?s:.){0,200}?(?P<value>[A-Za-z0-9+/]{40})",
    ),
    _Kind(
        "a password in a URL",
        "://",
        # What manuals show: a user called "user", and defaults such as postgres:postgres.
        r"://(?!(?i:(?:my|your|db)?_?user(?:name)?:(?:my|your|db)?_?(?:p|pw|pwd|pass|passwd|password"
        r"|secret)@))(?P<user>[^\s:/?#@\"'<>]{0,100}+):(?!(?P=user)@)"
        r"(?P<value>[^\s/?#@\"']{3,300}+)@[\w\[]",
    ),
    _Kind(
        "a password or key",
        "passw secret token key bearer",
        # Hashes, UUIDs and commit ids have letters of one case only.
        r"(?i:(?:passw(?:or)?d|secret|(?:api|access|secret|private)[_ -]?key"
        r"|(?:api|auth|access|refresh|bot)[_ -]?token|(?<![a-z_])token)"
        r"[\"'`]?(?: {0,3}[:=] {0,3}| is )|bearer )[\"'`]?"
        r"(?=[\w+/!@#%^&*~-]{0,40}[a-z])(?=[\w+/!@#%^&*~-]{0,40}[A-Z])"
        r"(?=[\w+/!@#%^&*~-]{0,40}\d)(?P<value>[\w+/!@#%^&*~-]{12,200}+)(?![(\[]|\.\w)",
    ),
)
_MARKERS = [(marker, kind) for kind in _KINDS for marker in kind.markers.split()]
_PLACEHOLDER = (
    r"^[$%<\[{(]|[<{…]|\.\.\.|\*\*\*|^[A-Z]+(?:_[A-Z]+)+$|[a-z\d](?:Key|Token)$"
    r"|(?i:^x+$|xxxxx|example|placeholder|redacted|changeme|^your|your[_-])"
)


def likely_secrets(value: Any) -> list[str]:
    """The kinds of secret, such as "a GitHub token", in a text or in the texts of JSON values."""
    texts = list(dict.fromkeys(texts_in(value, keys=True)))
    lowered = "\n".join(texts).lower()
    suspected: dict[_Kind, tuple[str, ...]] = {}
    for marker, kind in _MARKERS:
        if marker in lowered:
            suspected[kind] = (*suspected.get(kind, ()), marker)
    found = list(
        dict.fromkeys(one.name for one in suspected if _occurs(one, suspected[one], texts))
    )
    # `token=ghp_…` is one secret, which the last kind only finds again.
    return [name for name in found if name != _KINDS[-1].name] or found


def warn_of_secrets(call: Call) -> None:
    """For a write. An import's text is in its events only, and an unknown argument's in none."""
    events = [decode(event) for _, draft in call.changed() for event in draft.events]
    if kinds := likely_secrets([call.arguments, events]):
        # It goes first, since a reply shows only so many warnings.
        call.warnings.insert(
            0,
            f"{_STORED}: {', '.join(kinds)}. Deleting does not remove it. If it is real, tell "
            "the user to revoke it, and to run `thoughtlog redact - --yes` with it as the input.",
        )


def about_secrets(warnings: Iterable[str]) -> list[str]:
    """The warnings that came from `warn_of_secrets`, for a command's own report."""
    return [warning for warning in warnings if warning.startswith(_STORED)]


@cache
def _compiled(kind: _Kind, markers: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile("|".join(map(re.escape, markers))), re.compile(kind.pattern, re.ASCII)


def _occurs(kind: _Kind, markers: tuple[str, ...], texts: list[str]) -> bool:
    """`markers` are those that some text has. One is found many times faster than any of six."""
    marker, pattern = _compiled(kind, markers)
    text = "\n".join(compress(texts, map(marker.search, map(str.lower, texts))))
    return any(
        not re.search(_PLACEHOLDER, match.groupdict().get("value", match[0]))
        for match in pattern.finditer(text)
    )
