"""Lines as steps among others: what a change reaches, and where it stops."""

import pytest

from testkit.replies import without
from thoughtlog.adapters.audit.recompute import recompute
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.kernel import Refusal
from thoughtlog.projections.session.fold import SESSION

SIZING = [
    "users = 200000 ± 25%",
    "per_user = 30 / day",
    "peak = users * per_user * 4 in 1/s",
    "fits = peak < 900 / s",
]
THOUGHT = {"thought": "Leak?", "thoughtNumber": 1, "totalThoughts": 2, "nextThoughtNeeded": True}
BAYES = THOUGHT | {"mode": "bayesian", "likelihood": 0.9, "likelihoodIfFalse": 0.1}


class Sheet:
    def __init__(self, store, *lines):
        self.store = store
        self.id = store.call("begin_thinking", problem="Sizing")["sessionId"]
        self.set(*lines)

    def call(self, tool, **arguments):
        return self.store.call(tool, sessionId=self.id, **arguments)

    def set(self, *lines):
        reply = self.call("calculate", lines=list(lines))
        return reply | {one["name"]: one for one in reply["values"]}

    def conclude(self, *grounds):
        step = {"title": "So", "content": "So", "type": "conclusion"}
        return self.call("add_thought", basedOn=list(grounds), **step)["nodeId"]

    @property
    def state(self):
        return self.store.runtime.now().state(SESSION, self.id)

    @property
    def stale(self):
        return [node.id for node in self.state.stale()]

    def verified(self):
        report = recompute(self.store.runtime, self.store.runtime.now())
        return report.checked and not report.mismatches


def factors(tickets):
    return [{"label": "Tickets", "value": tickets}, {"label": "Hours", "value": 0.25}]


def test_what_rests_on_a_check_goes_stale_only_when_it_flips(store):
    sheet, other = Sheet(store, *SIZING), Sheet(store, "x = 1")
    fits = f"{sheet.id}#n5"
    here, on_peak, there = sheet.conclude("n5"), sheet.conclude("n4"), other.conclude(fits)
    fact = store.call("remember", text="One node is enough", basedOn=[fits])["facts"][0]["id"]
    task = store.call("plan_tasks", tasks=[{"description": "Order it", "basedOn": [fits]}])
    sheet.call("finalize_thinking", answer="One node", basedOn=[here])

    grown = sheet.set("users = 600000 ± 25%")
    assert grown["peak"]["value"] == pytest.approx(600_000 * 120 / 86_400)
    assert grown["fits"]["value"] is True
    assert grown["fits"]["probability"] == pytest.approx(0.70, abs=0.01)  # 0.526 deviations
    assert (grown["stale"], sheet.stale, other.stale) == ([on_peak], [on_peak], [])
    assert "affected" not in grown and not sheet.state.answer.outdated
    assert "affected" not in sheet.set("fits = peak < 1000 / s")
    assert not store.call("why", ref=f"fact:{fact}")["stale"]
    late = sheet.conclude("n5")
    assert sheet.stale == [on_peak]

    flipped = sheet.set("users = 900000 ± 25%")
    assert (flipped["fits"]["value"], flipped["fits"]["was"]) == (False, True)
    assert (sheet.stale, other.stale) == ([here, on_peak, late], [there])
    assert [one["kind"] for one in flipped["affected"]["details"]].count("fact") == 1
    assert flipped["affected"]["tasks"] == [task["tasks"][0]["id"]]
    assert store.call("why", ref=f"fact:{fact}")["stale"] and sheet.state.answer.outdated
    assert sheet.verified()


def test_ranges_recomputed_over_several_calls_are_those_of_one_call(store):
    uses = ["c = b - a", "d = c > 9"]
    sheet = Sheet(store, "a = 1 to 9", "b = a * (5 ± 2)", *uses)
    sheet.set("b = a * (6 ± 2)")
    again = sheet.set("a = 2 to 9")
    fresh = Sheet(store, "z = 0").set("a = 2 to 9", "b = a * (6 ± 2)", *uses)
    for name in "abcd":
        assert without({"ref", "was"}, again[name]) == without({"ref", "was"}, fresh[name])


def test_a_line_stays_stale_until_its_ground_is_checked(store):
    sheet, other = Sheet(store, "factor = 2"), Sheet(store, "x = 1")
    survey = sheet.conclude("n1")
    made = sheet.set(f"users = 100 @{survey}  # from the survey", "big = users * factor > 5")
    there = other.conclude(f"{sheet.id}#{made['big']['ref']}")
    sheet.set("factor = 3", "big = users * factor > 6")
    sheet.call("revise_step", nodeId=survey, newContent="A newer survey")
    assert other.stale == [there]
    assert sheet.set("factor = 4")["big"]["stale"]
    sheet.call("confirm_step", nodeId=made["users"]["ref"], reason="It says 100 too")
    assert (sheet.stale, other.stale) == ([], [])


def test_a_failed_recomputation_is_stale_with_its_cause_until_it_works(store):
    sheet = Sheet(store, "n = 4", "each = 8 / n", "twice = each * 2")
    failed = sheet.set("n = 0")["notRecomputed"]
    assert [(one["name"], one["cause"]) for one in failed] == [
        ("each", "it divides by zero"),
        ("twice", "each (n3) could not be recomputed"),
    ]
    assert sheet.stale == ["n3", "n4"]
    assert "divides by zero" in sheet.state["n3"].step.flaws[0]
    refusal = store.refused("confirm_step", sessionId=sheet.id, nodeId="n3", reason="Fine")
    assert refusal["code"] == "not_recomputed"
    assert "could not be" in store.refused("calculate", lines=["more = twice"])["message"]
    assert (sheet.set("n = 2")["twice"]["value"], sheet.stale) == (8, [])


def test_revise_step_takes_a_formula_for_a_line(store):
    sheet = Sheet(store, "a = 2", "b = a * 3")
    claim = sheet.conclude("n3")
    assert sheet.call("revise_step", nodeId="n2", newContent="a = 2\nFormula: 5")["dependents"] == [
        claim
    ]
    assert sheet.state.current(sheet.state["n3"]).step.title == "b = 15"
    refusal = store.refused("revise_step", sessionId=sheet.id, nodeId="n5", newContent="It is more")
    assert "`a = formula`" in refusal["message"]


def test_a_loop_is_refused_but_names_may_swap_roles(store):
    sheet = Sheet(store, "a = 2", "b = a * 3")
    claim = sheet.conclude("n3")
    assert "a uses b uses a" in store.refused("calculate", lines=["a = b"])["message"]
    assert store.refused("calculate", lines=[f"a = 3 @{claim}"])["code"] == "cycle"
    assert sheet.set("a = b / 3", "b = 12")["a"]["value"] == 4


def test_a_fork_is_a_what_if_and_merges_without_a_conflict_over_results(store):
    sheet = Sheet(store, "a = 2 GB", "b = 3", "c = a * b", "d = 1")
    fork = sheet.call("fork_session")["sessionId"]
    store.call("calculate", sessionId=fork, lines=["a = 5 GB"])
    numbers = sheet.call("diff_sessions", otherId=fork)["numbers"]
    assert [(one["name"], one["before"]["value"], one["after"]["value"]) for one in numbers] == [
        ("a", 2, 5),
        ("c", 6, 15),
    ]
    sheet.set("b = 4")
    assert sheet.call("merge_sessions", fromId=fork)["conflicts"] == []
    assert sheet.set("e = c")["e"]["value"] == 20
    sheet.set("d = 2")
    store.call("calculate", sessionId=fork, lines=["d = 3"])
    assert len(sheet.call("merge_sessions", fromId=fork)["conflicts"]) == 1
    assert "two versions of d" in store.refused("calculate", lines=["f = d"])["message"]


def test_a_method_is_run_again_and_its_result_feeds_later_lines(store):
    sheet = Sheet(store, "tickets = 400 / week", "doubt = 40%")
    given = factors("=tickets")
    given[1]["uncertaintyPct"] = "=doubt"
    first = sheet.call("fermi_estimate", target="Hours a week", assumptions=given)
    assert (first["estimate"], first["assumptions"][1]["uncertainty_pct"]) == (100, 40)
    sheet.set("staff = ceil(n4 / 40)", "most = n4.sensitivity[0].impact")
    claim = sheet.conclude("n4")
    changed = sheet.set("tickets = 100 / day")  # the tool still counts by the week
    assert "About 175" in changed["rerun"][0]["finding"]
    assert (changed["staff"]["value"], sheet.stale) == (5, [claim])
    sheet.call(
        "fermi_estimate",
        target="Hours",
        assumptions=factors(40),
        revises=changed["rerun"][0]["ref"],
    )
    assert sheet.set("check = staff")["check"]["value"] == 1
    assert sheet.verified()


def test_a_mode_is_checked_again_on_its_own_branch(store):
    sheet = Sheet(store, "prior = 50%")
    sheet.call("deepthinking_probabilistic", **BAYES, priorProbability="=prior", branchId="b")
    assert sheet.set("after = n3")["after"]["value"] == 0.9
    changed = sheet.set("prior = 10%")
    assert changed["after"]["value"] == 0.5  # 0.09 / (0.09 + 0.09)
    assert sheet.state[changed["rerun"][0]["ref"]].step.branch == "b"
    assert sheet.verified()
    assert "priorProbability" in sheet.set("prior = 7")["notRecomputed"][0]["cause"]


def test_what_outruns_the_solver_is_left_stale_and_named(store, monkeypatch):
    sheet = Sheet(store, "prior = 0.5")
    for _ in range(2):
        sheet.call("deepthinking_probabilistic", **BAYES, priorProbability="=prior")

    def too_slow(*job):
        raise Refusal("solver_limit", "It ran out of time.")

    with monkeypatch.context() as patch:
        patch.setattr(store.runtime, "solve", too_slow)
        left = sheet.set("prior = 0.2")["notRecomputed"]
    assert [one["ref"] for one in left] == sheet.stale == ["n3", "n4"]
    assert len(sheet.set("prior = 0.2")["rerun"]) == 2


def numbers_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from numbers_in(item, (*path, key))
    elif type(value) in (int, float):
        yield path, value


def named(value, names, path=()):
    if isinstance(value, dict):
        return {key: named(item, names, (*path, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [named(item, names, (*path, index)) for index, item in enumerate(value)]
    return f"={names[path]}" if path in names else value


@pytest.mark.slow
def test_every_number_of_every_computing_tool_can_be_a_name(store, monkeypatch):
    monkeypatch.setattr(store.runtime, "solve", lambda function, *args: function(*args))
    tools = [one for one in map(toolbox().find, toolbox().names()) if one.fill_in]
    examples = [(one.name, dict(use.example)) for one in tools for use in one.uses or [one]]
    tried = 0
    for tool, example in examples:
        numbers = dict(numbers_in(example))
        names = {path: f"v{index}" for index, path in enumerate(numbers)}
        lines = [f"{names[path]} = {value}" for path, value in numbers.items()]
        if not lines:
            continue
        plain, bound = Sheet(store, *lines), Sheet(store, *lines)
        plain.call(tool, **example)
        bound.call(tool, **named(example, names))
        expected, step = (one.state.nodes[-1].step for one in (plain, bound))
        assert (step.data, len(step.inputs)) == (expected.data, len(names)), tool
        assert step.result == expected.result or tool == "stochasticalgorithm", tool
        tried += 1
    assert tried > 50


def test_an_unknown_name_is_refused_by_its_argument(store):
    refusal = store.refused("fermi_estimate", target="T", assumptions=factors("=tickets"))
    assert "calculate" in refusal["message"]
    Sheet(store, "tickets = 4")
    refusal = store.refused("fermi_estimate", target="T", assumptions=factors("=tikets"))
    assert refusal["field"] == "assumptions[0].value"
    assert "Did you mean tickets" in refusal["message"]


def test_numbers_go_on_recomputing_after_a_bundle_and_a_redaction(serve, cli, connect, tmp_path):
    client = serve()
    sheet = Sheet(client, "tickets = 400  # says hunter22", "big = tickets > 100")
    estimate = {"target": "Hours", "assumptions": factors("=tickets")}
    client.call("run_method", name="fermi_estimate", arguments=estimate)
    client.close()
    assert cli("redact", "hunter22", "--yes").code == 0
    assert cli("export", sheet.id, "--format", "bundle", "-o", "sizing").code == 0
    assert cli("import", "sizing", SESSION_DIR=tmp_path / "other").code == 0
    sheet.store = connect(SESSION_DIR=tmp_path / "other")
    assert "About 200" in sheet.set("tickets = 800")["rerun"][0]["finding"]
    assert "hunter22" not in str(sheet.state.nodes)


@pytest.mark.parametrize(
    ("changes", "stale"),
    [(["a = 4", "a = 2"], False), (["a = 4", "b = 3"], False), (["a = 4", "b = 4"], True)],
)
def test_a_merge_unsettles_only_what_rests_on_a_value_that_ends_elsewhere(store, changes, stale):
    home = store.call("calculate", lines=["a = 2", "b = 6", "p = a * b"])["sessionId"]
    fork = store.call("fork_session", sessionId=home)["sessionId"]
    for line in changes:
        store.call("calculate", sessionId=fork, lines=[line])
    step = {"type": "conclusion", "content": "A dozen", "parents": ["n4"]}
    store.call("record_reasoning", sessionId=home, steps=[step])
    store.call("plan_tasks", tasks=[{"description": "Order", "basedOn": [f"{home}#n4"]}])
    merged = store.call("merge_sessions", sessionId=home, fromId=fork)
    assert (merged["turnedStale"], merged["conflicts"]) == (["n5"] * stale, [])
    assert store.call("list_tasks", stale=True)["count"] == stale
    [product] = store.call("calculate", sessionId=home, lines=["q = p"])["values"]
    assert product["value"] == (16 if stale else 12)


def test_a_stale_value_says_what_to_do_and_a_briefing_says_each_value_once(store):
    fact = store.call("remember", text="We have 3 hosts")["facts"][0]["id"]
    store.call("calculate", lines=[f"hosts = 3 @fact:{fact}"])
    store.call("remember", text="We have 4 hosts", replaces=[fact])
    assert (
        "Do not rely on cores" in store.call("calculate", lines=["cores = hosts * 8"])["guidance"]
    )
    assert store.call("resume")["briefing"].count("cores = 24") == 1


def test_a_session_of_calculations_alone_is_not_unfinished(store):
    session = store.call("calculate", lines=["a = 2", "b = a * 3"])["sessionId"]
    store.call("calculate", lines=["a = 4"])
    Sheet(store, "c = 1")
    briefing = store.text("resume")
    assert "Unfinished" not in briefing
    assert f"## Recent calculations\n- {session[:8]}" in briefing
    store.call("add_thought", sessionId=session, type="hypothesis", title="Enough?", content="So")
    Sheet(store, "d = 1")
    briefing = store.text("resume")
    assert "Recent calculations" not in briefing
    assert session[:8] in briefing.partition("## Unfinished")[2]


def test_a_reply_lists_what_was_computed_and_nothing_else(store):
    sheet = Sheet(store, "a = 2", "b = a * 3", "c = b + 1")
    assert [one["name"] for one in sheet.set("a = 2")["values"]] == ["a"]
    revised = sheet.call("revise_step", nodeId="n2", newContent="5")
    assert revised["computed"] == ["a = 5 (n5)", "b = 15 (n6)", "c = 16 (n7)"]
    assert not revised.get("warnings")


def test_a_cause_gives_the_values_that_changed_and_not_the_formula_that_stayed(store):
    sheet = Sheet(store, "a = 2", "b = a * 3")
    sheet.call("add_thought", type="conclusion", title="Few", content="Buy few", parents=["n3"])
    store.call("plan_tasks", tasks=[{"description": "Buy", "basedOn": [f"{sheet.id}#n4"]}])
    sheet.set("a = 5")
    change = store.call("list_tasks")["changes"][0]
    assert (change["was"], change["now"]) == ("b = 6", "b = 15")
    assert "b = 15 (was: b = 6)" in store.text("resume")
