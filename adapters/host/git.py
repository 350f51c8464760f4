"""Runs git."""

from collections.abc import Mapping, Sequence


def run_git(
    arguments: Sequence[str],
    environ: Mapping[str, str],
    seconds: float,
    *,
    stdin: bytes = b"",
    exit_codes: Sequence[int] = (0,),
) -> bytes | None:
    """Returns the output, or None if git is missing, times out, or has another exit code."""
    import subprocess

    try:
        done = subprocess.run(
            ["git", *arguments], input=stdin, capture_output=True, env=environ, timeout=seconds
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode in exit_codes else None
