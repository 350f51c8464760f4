"""What the replies of the graph tools have in common: the session's files, and a link to them."""

from functools import lru_cache, partial
from pathlib import Path

from thoughtlog.adapters.exporters.artifacts import Artifacts, Paths
from thoughtlog.kernel import Call, Result
from thoughtlog.kernel.shapes import Link
from thoughtlog.projections.session.state import Session

_LABEL = "Open the reasoning graph"


class Linked(Result, frozen=True, kw_only=True):
    session_id: str
    artifacts: Paths
    warnings: tuple[str, ...] = ()

    def links(self) -> tuple[Link, ...]:
        return (_link_to(self.artifacts.html_path),)

    def with_files(self, *lines: str) -> str:
        """For the text of a call that starts or ends a session. Others would only repeat them."""
        files = self.artifacts
        return "\n".join([*lines, f"Markdown: {files.markdown_path}", f"HTML: {files.html_path}"])

    def show_link(self) -> str:
        return f"Give the user this link unaltered: {markdown_link(self.artifacts)}"


def markdown_link(files: Paths) -> str:
    return f"[{_LABEL}]({_link_to(files.html_path).uri})"


@lru_cache(128)  # every step of a session has the same one
def _link_to(html_path: str) -> Link:
    page = Path(html_path)
    return Link(page.as_uri(), page.name, _LABEL, "text/html")


def files_now(call: Call, session: Session) -> Paths:
    artifacts = call.service(Artifacts)
    call.after(partial(artifacts.write_before_reply, session))
    return artifacts.paths(session)


def files_soon(call: Call, session: Session) -> Paths:
    artifacts = call.service(Artifacts)
    call.after(partial(artifacts.write_soon, session.id, create=True))
    return artifacts.paths(session)
