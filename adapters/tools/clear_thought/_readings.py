"""Builds the resources that show the session which the connection last wrote."""

from typing import Any

from thoughtlog.adapters.host.resources import Reading
from thoughtlog.adapters.tools.clear_thought._core import sessions
from thoughtlog.adapters.tools.clear_thought._core.family import THOUGHTS, Family
from thoughtlog.adapters.tools.clear_thought._core.stats import stats_of
from thoughtlog.adapters.tools.clear_thought._recipes import RECIPES
from thoughtlog.adapters.tools.clear_thought._saved.records import records_of
from thoughtlog.adapters.tools.clear_thought.recipe_runner import stage_index
from thoughtlog.kernel.log import clock
from thoughtlog.projections.session.state import Session


def _session(reading: Reading) -> Session:
    return sessions.of_connection(reading.snapshot, reading.caller.memo, clock.now())


def stats(reading: Reading) -> Any:
    return stats_of(reading.host.settings, _session(reading))


def export(reading: Reading) -> Any:
    return records_of(_session(reading), clock.now())


def thoughts(reading: Reading) -> Any:
    family = Family(_session(reading))
    return family.history(family.calls(THOUGHTS))


def workflows(reading: Reading) -> Any:
    family = Family(_session(reading))
    places = ((name, stage_index(family, name)) for name in RECIPES)
    return [{"recipeId": name, "stageIndex": index} for name, index in places if index is not None]


def version(reading: Reading) -> Any:
    session = _session(reading)
    return (session.id, len(session.nodes)) if session.nodes else None
