"""All that a program can rely on, and what would break it.

`python -m tests.compatibility.interface` adds what is new to interface.jsonl. It refuses a break.
"""

import inspect
import json
import re
import sys
from pathlib import Path

import click

import thoughtlog
from testkit.connections import ROOT
from thoughtlog.adapters.cli.group import thoughtlog as command_group
from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.runtime import profiles

RELEASED = Path(__file__).with_name("interface.jsonl")
_LOWER, _UPPER = ("minimum", "minItems"), ("maximum", "maxItems")


def released():
    return dict(map(json.loads, RELEASED.read_text(encoding="utf-8").splitlines()))


def current():
    """By name, a schema of what is taken or given. Commands and the rest are put as schemas."""
    tools, found = toolbox(), {}
    for name in tools.names():
        found[f"tool {name} takes"] = _bare(tools[name].input_schema)
        found[f"tool {name} gives"] = _bare(tools[name].output_schema)
    found["aliases"] = _choice(f"{alias}={name}" for alias, name in tools.aliases.items())
    for name in profiles.PROFILES:
        found[f"profile {name}"] = _choice(profiles.selected(name, ""))
    for prompt in tools.collect("prompts"):
        fields = {name: {} for name in [*prompt.required, *prompt.optional]}
        found[f"prompt {prompt.name}"] = _object(fields, prompt.required)
    found["resources"] = _choice(one.uri for one in tools.collect("resources"))
    found["variables"] = _choice(_variables())
    context = click.Context(command_group)
    for name in command_group.list_commands(context):
        found[f"command {name}"] = _command(command_group.get_command(context, name))
    found["python"] = _choice([*thoughtlog.__all__, *_public(thoughtlog.Store)])
    for name, member in {"open": thoughtlog.open, **_public(thoughtlog.Store)}.items():
        if callable(member):
            found[f"python {name}"] = _signature(member)
    return found


def breaks(old, new):
    for name, schema in old.items():
        if name not in new:
            yield f"{name}: is gone"
        else:
            yield from _breaks(schema, new[name], name, name.endswith(" gives"))


def _breaks(old, new, path, is_result):
    # An argument may come to take more, and a result to promise more.
    wider, narrower = (old, new) if is_result else (new, old)
    kinds = wider.get("type"), narrower.get("type")
    if kinds[0] not in (None, kinds[1]) and kinds != ("number", "integer"):
        yield f"{path}: was {old.get('type', 'anything')}, is {new.get('type', 'anything')}"
    if not is_result:
        yield from _narrowed(old, new, path)
    for name, inner in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from _breaks(inner, new["properties"][name], f"{path}.{name}", is_result)
        else:
            yield f"{path}.{name}: is gone"
    for part in ("items", "additionalProperties"):
        if part in old:
            yield from _breaks(old[part], new.get(part, {}), f"{path}[]", is_result)


def _narrowed(old, new, path):
    for name in set(new.get("required", ())) - set(old.get("required", ())):
        yield f"{path}.{name}: is now required"
    if "enum" in new and (lost := set(old.get("enum", ["anything else"])) - set(new["enum"])):
        yield f"{path}: no longer has {sorted(lost)}"
    for bound in (*_LOWER, *_UPPER):
        sign = 1 if bound in _LOWER else -1
        if bound in new and (bound not in old or sign * new[bound] > sign * old[bound]):
            yield f"{path}: has a tighter {bound}"
    if "default" in old and old["default"] != new.get("default"):
        yield f"{path}: has another default"


def _bare(schema):
    bare = {key: value for key, value in schema.items() if key != "description"}
    if "properties" in bare:
        bare["properties"] = {name: _bare(one) for name, one in bare["properties"].items()}
    return bare | {
        key: _bare(bare[key]) for key in ("items", "additionalProperties") if key in bare
    }


def _choice(values):
    return {"enum": sorted(values)}


def _object(fields, required):
    return {"properties": fields, "required": sorted(required)}


def _command(command):
    fields, required, place = {}, [], 0
    for one in command.params:
        place += isinstance(one, click.Argument)
        names = [f"#{place}"] if isinstance(one, click.Argument) else one.opts + one.secondary_opts
        schema = {"type": "boolean" if getattr(one, "is_flag", False) else "string"}
        schema |= _choice(one.type.choices) if isinstance(one.type, click.Choice) else {}
        fields |= dict.fromkeys(names, schema)
        required += names[:1] * one.required
    return _object(fields, required)


def _public(kind):
    return {name: member for name, member in vars(kind).items() if not name.startswith("_")}


def _signature(function):
    fields, required = {}, []
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        is_placed = one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
        fields[one.name] = {"default": place} if is_placed else {}
        required += [one.name] * (one.default is one.empty and one.kind != one.VAR_KEYWORD)
    return _object(fields, required)


def _variables():
    """Those that the manual names and the source reads."""
    manual = (ROOT / "docs" / "reference" / "settings.md").read_text(encoding="utf-8")
    source = "".join(path.read_text("utf-8") for path in (ROOT / "adapters").rglob("*.py"))
    return {name for name in re.findall(r"`([A-Z][A-Z_]+)`", manual) if f'"{name}"' in source}


if __name__ == "__main__":
    now = current()
    if RELEASED.exists() and (broken := list(breaks(released(), now))):
        sys.exit("\n".join(broken))
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in sorted(now.items()))
    RELEASED.write_text("".join(lines), encoding="utf-8", newline="\n")
