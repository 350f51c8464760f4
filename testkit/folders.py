"""Reads a folder in which a server may be replacing files."""

from contextlib import suppress


def files_holding(folder, *texts):
    """In any case, in the name or in the bytes."""
    wanted = [text.lower().encode() for text in texts]
    while True:
        with suppress(FileNotFoundError):  # it was renamed, perhaps over one that was read before
            return [
                path
                for path in folder.rglob("*")
                if path.is_file()
                and any(one in (path.name.encode() + path.read_bytes()).lower() for one in wanted)
            ]
