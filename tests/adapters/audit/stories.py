"""Short histories that the audit tests share."""

import re

SECRET = "sk-Live_9fQ2xTz7Wv"
TOKEN = re.compile(r"\[redacted-[0-9a-f]{8}(-\d+)?\]")


def entity(name, *observations):
    return {"name": name, "entityType": "thing", "observations": list(observations)}


def begin(store, problem="Which queue should carry orders?", **more):
    return store.call("begin_thinking", problem=problem, **more)["sessionId"]


def add(store, session, content, parent="n1", **more):
    arguments = {"title": "Step", "type": "evidence", "parents": [parent]} | more
    return store.call("add_thought", sessionId=session, content=content, **arguments)["nodeId"]


def revise(store, session, node, content):
    return store.call("revise_step", sessionId=session, nodeId=node, newContent=content)


def read(store, session, **at):
    return store.call("get_session", sessionId=session, **at)["session"]


def tell_story(store):
    """A revised assumption, with a conclusion, a fact and a task that rested on it."""
    session = begin(store)
    add(store, session, "Orders peak at 50 a second.")
    add(store, session, "One table is enough.", "n2", type="conclusion")
    cited = {"basedOn": [f"{session}#n3"]}
    entity = {"name": "Orders", "entityType": "service", "observations": ["Uses a table"]}
    store.call("create_entities", entities=[entity | cited])
    store.call("plan_tasks", tasks=[{"description": "Create the table"} | cited])
    revise(store, session, "n2", "Orders peak at 5,000 a second.")
    store.call("get_session", sessionId=session)
    store.refused("add_thought", sessionId=session)
    return session
