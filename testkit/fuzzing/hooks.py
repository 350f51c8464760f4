"""Sends damaged events to the hook of each client."""

import json
import os
import time
from contextlib import chdir
from unittest.mock import patch

from testkit.faults.processes import Process
from testkit.fuzzing.campaign import HANG_SECONDS
from testkit.fuzzing.furniture import ABOUT_CODE
from testkit.fuzzing.values import Values, damaged_file
from testkit.hook_events import documented
from thoughtlog.adapters.cli.hooks.events import read_event
from thoughtlog.adapters.cli.hooks.running import answer


def fuzz_hook(campaign, client, events, processes, seed=0):
    """In this process, where an error shows, and some as the client runs it, where none may."""
    campaign.furnish(project := f"hook {client} {seed}")
    environ = campaign.environ | {"THOUGHTLOG_PROJECT": project}
    values = Values(f"{client} {seed}")
    given = [one for _, one in documented(client, campaign.workspace, "db.py", ABOUT_CODE[0])]
    for number in range(events):
        campaign.edit_code(values)
        sent = damaged_file(json.dumps(values.chance.choice(given)).encode(), values, number)
        with campaign.trying("hook", client, sent):
            if number < processes:
                printed = _as_process(environ, campaign.folder / "errors.txt", client, sent)
            else:
                printed = _in_process(environ, campaign.workspace, client, sent)
            assert not printed or isinstance(json.loads(printed), dict)
            campaign.counts["accepted" if printed else "refused"] += 1


def _in_process(environ, folder, client, sent):
    with patch.object(os, "environ", environ), chdir(folder):
        try:
            is_usable = (event := read_event(sent)) and event.folder.is_dir()
        except (ValueError, TypeError, AttributeError, OSError):  # no event, or no folder
            return ""
        return answer(client, sent) if is_usable else ""


def _as_process(environ, errors, client, sent):
    with Process(environ, errors, "hook", client) as hook:
        started = time.monotonic()
        code, printed = hook.finish(sent)
    assert (code, errors.read_text()) == (0, ""), "the client would show an error"
    assert time.monotonic() - started < HANG_SECONDS, "the client was kept waiting"
    return printed
