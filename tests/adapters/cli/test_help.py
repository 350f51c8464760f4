"""The help, and completion in a shell."""

import os
import subprocess
import sys

import pytest

from testkit.connections import COMMAND, environment
from thoughtlog.adapters.cli.group import thoughtlog


def test_the_help_lists_every_command_once_under_a_job(run):
    out = run("--help").out
    rows = [line.split()[0] for line in out.splitlines() if line[:2] == "  " and line[2].islower()]
    assert sorted(rows) == thoughtlog.list_commands(None)
    assert "Other:" not in out


def test_bash_completes_commands_and_flags(tmp_path):
    script = """
        thoughtlog() { "${program[@]}" "$@"; }
        program=("$@")
        eval "$(_THOUGHTLOG_COMPLETE=bash_source thoughtlog)"
        printf '#!/bin/sh\\nexec %s "$@"\\n' "$*" > thoughtlog; chmod +x thoughtlog
        COMP_WORDS=(thoughtlog rem); COMP_CWORD=1; _thoughtlog_completion ./thoughtlog
        COMP_WORDS=(thoughtlog remember --rep); COMP_CWORD=2; _thoughtlog_completion ./thoughtlog
        echo "${COMPREPLY[@]}"
    """
    if os.name == "nt" or sys.platform == "darwin":
        pytest.skip("needs bash 4.4")
    command = ["bash", "-c", script, "bash", *COMMAND]
    done = subprocess.run(
        command, env=environment(tmp_path), cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["remember", "--replaces"]
