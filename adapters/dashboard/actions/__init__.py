"""An action is one module here. It turns a form into the tool call that an agent would make.

- `call(visit, form)` gives the tool's name and its arguments.
- `outcome(visit, form, data)` words the reply, as an `Outcome`.
- `shown(visit, item)` gives the item's present state, as a `Shown`. If that differs from what the
  form was drawn with, nothing is written. An action that only adds needs none.
- `REFUSALS` may give, by code, a person's words for a refusal.
- `WARNINGS` may give, by a part of its text, a person's words for a warning. Empty ones drop it.
"""
