"""What can happen to a project. These shapes are stored, so they only ever gain fields.

A project's streams stay under its first name, which is its key. The first two events are about
the project of their record. Their `label` is the digest of a name, which a redaction leaves whole.
"""

from thoughtlog.kernel import Event


class ProjectRenamed(Event, frozen=True, tag="project.renamed"):
    """The project has a new name. Its earlier names still lead to it."""

    name: str
    label: str


class ProjectMerged(Event, frozen=True, tag="project.merged"):
    """The project with this label was merged into the record's, and its names lead there."""

    label: str


class ProjectMoved(Event, frozen=True, tag="project.moved"):
    """Ends a stream whose project's name leads to another project.

    A release that does not follow names does not know this type either, so it cannot write there.
    """


ProjectsEvent = ProjectRenamed | ProjectMerged
