"""The short rule that tells a model when to use the server."""

RULE = """\
## thoughtlog

- Resume first. At the start of a task, call `resume`, with the task as `query`, unless a hook has \
given its briefing. Before you work something out, check with `recall` that nobody has.
- `remember` the facts that later work will need, and pin the rules and conventions.
- Record a decision, diagnosis or plan in one call of `record_reasoning`. Skip routine edits and \
look-ups.
- Give steps, facts and tasks what they rest on: \
`basedOn: ["<sessionId>#n4", "fact:<id>", "file:<path>#<symbol>"]`.
- When a fact changes, `remember` the new one, with the old id in `replaces`. When a step proves \
wrong, call `revise_step`. Check whatever is marked stale before relying on it.
- Work out figures with `calculate`. For a method that is not listed, such as a fault tree or a \
decision matrix, use `find_tools`, then `run_method`."""
