"""The short form of benchmarks/fuzzing.py."""

from contextlib import closing

import pytest

from testkit.fuzzing.actions import fuzz_actions
from testkit.fuzzing.campaign import Campaign, sample_files
from testkit.fuzzing.hooks import fuzz_hook
from testkit.fuzzing.syncing import fuzz_sync
from testkit.fuzzing.upkeep import fuzz_upkeep
from thoughtlog.adapters.cli.hooks.running import CLIENTS
from thoughtlog.adapters.host.toolbox import toolbox


def calls(campaign):
    for family in toolbox().families.values():
        campaign.fuzz_tools(list(family), 3)


def files(campaign):
    for name, content in [*campaign.own_files(), *sample_files()]:
        campaign.fuzz_file(name, content, 4)


def hook_events(campaign):
    for client in CLIENTS:
        fuzz_hook(campaign, client, 8, processes=0)


def sync_folders(campaign):
    fuzz_sync(campaign, 12)


def forms(campaign):
    fuzz_actions(campaign, 2)


@pytest.mark.parametrize("fuzz", [calls, files, hook_events, sync_folders, forms])
def test_no_input_crashes_it_or_spoils_the_store(tmp_path, fuzz):
    with closing(Campaign(tmp_path)) as campaign:
        fuzz(campaign)
    assert not campaign.faults
    assert campaign.counts["accepted"]
    assert campaign.counts["refused"]


def test_work_and_sync_go_on_after_a_redaction_or_a_repair(tmp_path):
    """The words are part of references and of a line's fields. The record holds sync's versions."""
    with closing(Campaign(tmp_path)) as campaign:
        fuzz_upkeep(campaign, 0, also=["fact", "file", "0000", "name", 11])
    assert not campaign.faults
