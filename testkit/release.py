"""The first release's files, taken from git."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

from testkit.connections import ROOT

RELEASE = "067407d"


def unpack_release(folder: Path) -> bool:
    """False if this checkout lacks the commit. It runs with `folder / "src"` as PYTHONPATH."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        return False
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return True
