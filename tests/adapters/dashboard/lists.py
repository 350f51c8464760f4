"""Fills the lists of tasks and facts, works them by keyboard, and reads them."""

import re

from markupsafe import Markup
from playwright.sync_api import expect

from testkit.dashboard import answered


def keep(agent, text, **fields):
    return agent.call("remember", text=text, **fields)["facts"][0]["id"]


def plan(agent, description, **fields):
    task = {"description": description, **fields}
    return agent.call("plan_tasks", tasks=[task])["tasks"][0]["id"]


def decide(agent, problem, text, **fields):
    step = {"key": "c", "type": "conclusion", "title": "So", "content": text, **fields}
    return agent.call("record_reasoning", problem=problem, steps=[step], answer=text)["sessionId"]


def go(page, section):
    page.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(section)


def act(within, label):
    button = within.get_by_role("button", name=re.compile(f"^{label}(:|$)"))
    with answered(button.page):
        button.press("Enter")


def submit(dashboard, **fields):
    """Types into the open form's fields, by the start of their labels, and sends it."""
    form = dashboard.form()
    for label, text in fields.items():
        form.get_by_label(re.compile(rf"^\s*{label}")).and_(form.locator("[name]")).fill(text)
    expect(form.locator("[aria-busy], [aria-disabled]")).to_have_count(0)
    with answered(dashboard.page):
        form.locator("[data-label]").press("Enter")


def text_of(html):
    """What a reader sees, without the forms that buttons would open."""
    return Markup(re.sub("<template>.*?</template>", "", html, flags=re.S)).striptags()


def subjects(html):
    """The text of each task or fact that is listed."""
    return re.findall(r'class="subject[^>]*>([^<]*)', html)


def cards(html):
    """By its heading, the words of each card of the front page or of Stale."""
    found = re.findall(r"<article.*?</article>", html, re.S)
    return {text_of(re.search(r"<h3.*?</h3>", one, re.S)[0]): text_of(one) for one in found}
