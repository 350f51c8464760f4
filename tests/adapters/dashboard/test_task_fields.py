"""A task's form shows what its row shows, and stores what the person entered."""

import re

import pytest
from playwright.sync_api import expect

from tests.adapters.dashboard.lists import act, plan, submit, text_of
from tests.adapters.tools.tasks.boards import tasks, update

WEST, EAST = "America/Los_Angeles", "Asia/Tokyo"


@pytest.fixture
def open_in(dashboard, request):
    def opened(zone, route):
        page = dashboard.open(route)
        emulation = page.context.new_cdp_session(page)
        request.addfinalizer(emulation.detach)
        emulation.send("Emulation.setTimezoneOverride", {"timezoneId": zone})
        page.reload()
        return page

    return opened


def expect_due(page, day, time):
    act(page, "Edit")
    expect(page.locator("#form-dialog [name=due]")).to_have_value(day)
    expect(page.locator("#form-dialog [name=due_time]")).to_have_value(time)


@pytest.mark.parametrize(
    ("zone", "due", "day", "time", "row", "stored"),
    [
        (WEST, "2031-01-15T17:30-08:00", "2031-01-15", "17:30", "5:30", "2031-01-21T01:30:00Z"),
        (EAST, "2031-01-15T06:00+09:00", "2031-01-15", "06:00", "6:00", "2031-01-19T21:00:00Z"),
        # Out of summer time, and onto midnight in UTC, which would stand for a date alone.
        (WEST, "2031-07-15T16:00-07:00", "2031-07-15", "16:00", "4:00", "2031-01-21T00:00:00.001Z"),
        (WEST, "2031-01-15", "2031-01-15", "", "$", "2031-01-20T00:00:00Z"),
        (EAST, "2031-01-15", "2031-01-15", "", "$", "2031-01-20T00:00:00Z"),
    ],
)
def test_the_day_picked_is_the_day_shown(
    store, dashboard, open_in, zone, due, day, time, row, stored
):
    page = open_in(zone, f"#/tasks?task={plan(store, 'Ship', due=due)}")
    expect_due(page, day, time)
    submit(dashboard, Due="2031-01-20")
    expect(page.locator(".marks time")).to_have_text(re.compile(f"Jan 20, 2031(, )?{row}"))
    assert tasks(store)[0]["due"] == stored
    expect_due(page, "2031-01-20", time)


def test_a_time_of_day_is_given_kept_and_taken_away(store, dashboard, open_in):
    page = open_in(WEST, "#/tasks")
    act(page, "Add task")
    submit(dashboard, Description="Ship", Time="17:30")
    expect(dashboard.form().get_by_role("alert")).to_contain_text("Due: Pick a day")
    submit(dashboard, Due="2031-01-15")
    [added] = tasks(store)
    assert added["due"] == "2031-01-16T01:30:00Z"

    update(store, added["id"], due="2031-01-16T01:30:45Z")
    expect(page.locator(".marks time")).to_contain_text("5:30:45")
    act(page, "Edit")
    submit(dashboard, Assignee="ann")
    assert tasks(store)[0]["due"] == "2031-01-16T01:30:45Z"
    act(page, "Edit")
    submit(dashboard, Time="")
    expect(page.locator(".marks time")).to_have_text("Jan 15, 2031")


def test_a_conflict_gives_a_due_time_with_its_zone(store, dashboard):
    seen = dashboard.seen("edit_task", task := plan(store, "Ship"))
    update(store, task, due="2031-01-15T17:30-08:00")
    assert "due 2031-01-16 01:30 UTC" in dashboard.post("edit_task", task, _seen=seen)["html"]


def test_a_picker_takes_no_year_that_cannot_be_stored(store, dashboard):
    page = dashboard.open("#/tasks")
    act(page, "Add task")
    picker = dashboard.form().locator("[name=due]")
    picker.press_sequentially("011520277")
    expect(picker).to_have_value(re.compile(r"^\d{4}-01-15$"))
    for action, item, fields in (
        ("add_task", "", {"description": "Ship", "due": "20277-01-15"}),
        ("edit_task", plan(store, "Ship"), {"due": "+010000-01-01T01:30:00.000Z"}),
        ("add_fact", "", {"text": "It ships", "since": "20277-01-15"}),
    ):
        said = text_of(dashboard.post(action, item, **fields)["html"])
        assert said == "Pick an earlier day, in a year of four digits."


def test_a_new_tag_leaves_the_others_as_they_are(store, dashboard):
    tags = ["q1, maybe", '"so-called"', '5" disk', "two\nlines", "plain"]
    page = dashboard.open(f"#/tasks?task={plan(store, 'Ship', tags=tags)}")
    act(page, "Edit")
    typed = dashboard.form().get_by_label("Tags").input_value()
    submit(dashboard, Tags=f'{typed}, new,, "a, b" ')
    assert tasks(store)[0]["tags"] == [*tags, "new", "a, b"]


def test_the_advice_on_cancelled_work_can_be_followed(store, dashboard):
    dropped, kept, later = (plan(store, text) for text in ("Buy disks", "Rack them", "Test"))
    follower = plan(store, "Go live", dependsOn=[dropped, kept])
    said = text_of(dashboard.post("cancel_task", dropped)["html"])
    assert "until you untick it in their Edit form or cancel them" in said
    page = dashboard.open(f"#/tasks?task={follower}")
    act(page, "Edit")
    dashboard.check_accessibility()
    dashboard.form().get_by_label("Buy disks").uncheck()
    update(store, follower, dependsOn=[dropped, kept, later])
    submit(dashboard)
    assert tasks(store)[-1]["dependsOn"] == [kept, later]
