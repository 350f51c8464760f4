"""Give a session the final answer of its second version. The item is that version's id."""

from typing import Any

from thoughtlog.adapters.dashboard.forms import Form, Outcome, Shown
from thoughtlog.adapters.dashboard.resting import current_grounds
from thoughtlog.adapters.dashboard.rivals import Rivals
from thoughtlog.adapters.dashboard.visit import Visit
from thoughtlog.adapters.host import edits
from thoughtlog.kernel import Refusal
from thoughtlog.kernel.wording import one_line, quoted
from thoughtlog.projections.session.fold import SESSION


def shown(visit: Visit, item: str) -> Shown:
    rivals = Rivals.of(visit, item)
    texts = [
        one.answer.text if one.answer else "No answer" for one in (rivals.first, rivals.second)
    ]
    return Shown(texts, "\n".join(f"Version {n}: {text}" for n, text in enumerate(texts, 1)))


def call(visit: Visit, form: Form) -> tuple[str, dict[str, Any]]:
    rivals = Rivals.of(visit, form.item)
    if not (rivals.is_merged and (answer := rivals.second.answer)):
        raise Refusal("invalid_argument", "Merge the second version first.")
    if answer.outdated:
        raise Refusal("invalid_argument", "This answer is outdated. Revise or confirm it first.")
    # As stored: this checkout's view also has, among the grounds, the code that the text names.
    stored = visit.runtime.now().state(SESSION, form.item)
    grounds = current_grounds(visit, map(stored.ref, stored.answer_supports()))
    return edits.give_answer(rivals.first, answer.text, list(map(rivals.moved, grounds)))


def outcome(visit: Visit, form: Form, data: dict[str, Any]) -> Outcome:
    answer = visit.session(data["sessionId"]).answer
    assert answer
    doubt = " It is outdated, because a step under it has changed there." * answer.outdated
    return Outcome(f"The first version now answers {quoted(one_line(answer.text))}.{doubt}")
