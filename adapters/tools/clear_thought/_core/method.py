"""Makes a tool of a function that only computes: its step, reply, figures and recomputation."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Concatenate, ParamSpec, get_args, get_type_hints

from msgspec import UNSET, Struct, ValidationError, convert, defstruct, json, structs

from thoughtlog.adapters.host.toolbox import toolbox
from thoughtlog.adapters.tools._guidance import warn_if_finished
from thoughtlog.adapters.tools._revising import MayRevise, unsettled
from thoughtlog.adapters.tools.clear_thought._core import sessions
from thoughtlog.adapters.tools.clear_thought._core.drawing import readable
from thoughtlog.adapters.tools.clear_thought._core.family import (
    FAMILY,
    REVISION,
    Family,
    ToolCalls,
    mark,
)
from thoughtlog.adapters.tools.clear_thought._core.prose import step_text
from thoughtlog.adapters.tools.clear_thought._core.shapes import Facilitation, Inputs, as_sent
from thoughtlog.adapters.tools.clear_thought._core.work import Notes, Work
from thoughtlog.kernel import Call, Refusal, Result, Tool, tool
from thoughtlog.kernel.dispatch.normalise import normalise, respell
from thoughtlog.kernel.figures import Figure
from thoughtlog.kernel.wording import listed, one_line, quoted
from thoughtlog.projections.session import bindings, rules
from thoughtlog.projections.session.computed import Solve
from thoughtlog.projections.session.events import Step, StepType
from thoughtlog.projections.session.state import Node, Session

Compute = Callable[[Any, Work], Struct]
P = ParamSpec("P")

# These say where a step goes and how it is sent, so they are not part of its `data`.
ROUTING = ("sessionId", "basedOn", "revises", "idempotencyKey", "cursor")


@dataclass(frozen=True, eq=False)
class Method:
    """Made by `@method(...)` from `def name(args: SomeInputs, work: Work) -> SomeStruct`."""

    compute: Compute
    title: str
    """Of its steps, before the subject."""
    subject: str | Callable[[Any], str]
    """The argument that says what a call is about."""
    _: KW_ONLY
    example: Mapping[str, Any]
    tool_options: Mapping[str, Any] = field(default_factory=dict)
    """Further fields of its `Tool`."""
    kind: StepType = "evaluation"
    echo: str = ""
    """The arguments that the reply repeats, by attribute. A stored result leaves them out."""
    context: Callable[[ToolCalls], dict[str, Any]] | None = None
    tips: Sequence[str] = ()
    """The `nextSteps` of an analysis."""
    awaits: str = ""
    """The argument without which there is only facilitation."""
    draw: Callable[[Any, Any], Iterable[Figure]] | None = None
    """Gets the arguments, and a result of the first type that `compute` declares."""
    isolated: bool | Callable[[Any], bool] = False
    """Whether to run it in the solver's worker, where it cannot read earlier calls."""
    unsearched: tuple[str, ...] = ()
    """Arguments that stay out of the step's text."""
    ids: tuple[str, ...] = ()
    """The arguments that hold a thread's id, if it can be generated. A dot leads into one."""
    continues: Callable[[Any], str | None] | None = None
    """The thread that a call takes to exist already, maybe in a session that it does not name."""
    rejoins: bool = True
    """Whether a connection without a session goes to that thread's, or only hears of it."""
    refusal_details: Callable[[Any], dict[str, Any]] | None = None
    """What a refusal repeats of the arguments."""
    inherited: Callable[[Family, Node], dict[str, Any]] | None = None
    """If it fills gaps from what it revises: what a step took so, and a switch to stop that."""
    version: int = 1
    """Raise it when the same arguments come to give another result."""
    repeatable: bool = True
    """False keeps its steps from being checked or run again."""
    main_results: ClassVar[Sequence[str]] = """estimate top_probability evpi voi_score max_rpn
        ranking[0].score total_score estimated_weeks top_risks[0].score scores.balance drag_density
        details.nextX details.cumulative.meanReward details.forwardBackward.logLikelihood
        completeness""".split()

    @property
    def name(self) -> str:
        return self.compute.__name__

    @cached_property
    def arguments(self) -> Any:
        first = next(iter(inspect.signature(self.compute).parameters))
        return get_type_hints(self.compute)[first]

    @cached_property
    def results(self) -> tuple[Any, ...]:
        declared = get_type_hints(self.compute)["return"]
        return get_args(declared) or (declared,)

    @cached_property
    def echoed(self) -> list[structs.FieldInfo]:
        return [one for one in structs.fields(self.arguments) if one.name in self.echo.split()]

    @cached_property
    def reply(self) -> Any:
        """One type with every field that a reply can have, for the output schema."""
        own = [one for result in self.results for one in structs.fields(result)]
        types: dict[str, Any] = {"status": str}
        for one in sorted([*self.echoed, *own], key=lambda one: one.name != "mode"):
            agreed = types.get(one.encode_name, one.type) == one.type
            types[one.encode_name] = one.type if agreed else Any
        types |= {"nextSteps": list[str]} if self.tips else {}
        types |= {"sessionId": str, "nodeId": str, "sessionContext": dict[str, Any]}
        # The underscore keeps a field such as `links` from hiding the method of that name.
        fields = [(f"{name}_", kind, UNSET) for name, kind in types.items()]
        base = MayRevise if "revises" in self.arguments.__struct_fields__ else Result
        return defstruct(self.name, fields, bases=(base,), rename=_on_wire, frozen=True)

    def as_tool(self) -> Tool:
        def handler(call: Call, args: Any) -> Result:
            try:
                return self.answer(call, args)
            except Refusal as refusal:
                refusal.details |= self.refusal_details(args) if self.refusal_details else {}
                raise

        handler.__name__, handler.__doc__ = self.name, self.compute.__doc__
        handler.__annotations__ |= {"args": self.arguments, "return": self.reply}
        made = tool(
            example=self.example,
            figures=self.figures if self.draw else None,
            long_reply=bool(self.draw),  # what is drawn grows with the arguments
            computation=self,
            fill_in=_fill_in,
        )(handler)
        return replace(made, **self.tool_options)

    def answer(self, call: Call, args: Inputs) -> Result:
        session, label = self._session(call, args)
        work = Work(self.name, Family(session or Session()), call.solve, label)
        result = self.run(args, work)
        for warning in work.notes.warnings:
            call.warn(warning)
        echoed = {one.encode_name: getattr(args, one.name) for one in self.echoed}
        fields = {"status": "success", **echoed, **_by_wire_name(result)}
        if self.tips:
            waiting = isinstance(result, Facilitation) and self.awaits
            again = f"Answer the questions, then call {self.name} again with {self.awaits}."
            fields["nextSteps"] = [again] if waiting else list(self.tips)
        revised: dict[str, Any] = {}
        if not work.notes.only_read:
            session = sessions.opened(call, session, self.subject_of(args))
            warn_if_finished(call, session, args.session_id)
            step = bindings.bound(call, session, self.step_of(args, call.arguments, result, work))
            node = self.store(call, session, step, work)
            session, fields["nodeId"] = rules.find_session(call, session.id), node.id
            revised = unsettled(call, session.id, node)
        elif args.based_on:
            call.warn("basedOn was not used, because this call only reads and adds no step.")
        if session:
            fields["sessionId"] = label or session.id
        if session and (self.context or label):
            context = self.context(ToolCalls(Family(session), self.name)) if self.context else {}
            fields["sessionContext"] = {"sessionId": session.id, **context}
        reply: Result = self.reply(
            **{f"{name}_": value for name, value in fields.items()}, **revised
        )
        return reply

    def run(self, args: Inputs, work: Work) -> Struct:
        if (revises := getattr(args, "revises", None)) and work.family.session.nodes:
            session = work.family.session
            work.revised = rules.as_made(session, rules.find_node(session, revises, "revises"))
        if not (self.isolated(args) if callable(self.isolated) else self.isolated):
            return self.compute(args, work)
        result, work.notes = work.solve(_run_alone, self, args)
        return result

    def step_of(self, args: Inputs, sent: dict[str, Any], result: Struct, work: Work) -> Step:
        notes, subject, revises = work.notes, self.subject_of(args), getattr(args, "revises", None)
        data = as_sent(args, respell(sent, ROUTING)[1])
        return Step(
            type=self.kind,
            title=f"{self.title}: {one_line(subject, 60)}",
            content=step_text(subject, notes.finding, data, self.unsearched),
            parents=tuple(notes.parents),
            based_on=tuple(args.based_on),
            confidence=getattr(args, "confidence", None),
            revision_of=revises,
            tool=self.name,
            stage=getattr(args, "stage", None),
            data=data | ({"sessionId": work.label} if work.label else {}),
            result=json.decode(json.encode(result)),
            version=self.version,
            flaws=tuple(notes.flaws),
            marks=(FAMILY, mark(self.name), *work.marks(), *[REVISION] * bool(revises)),
        )

    def store(
        self, call: Call, session: Session, step: Step, work: Work, time: int | None = None
    ) -> Node:
        step = structs.replace(step, parents=step.parents or (session.root.id,))
        node, dependents = rules.put_step(call, session.id, step, time=time, field="revises")
        if dependents:
            stale, old = listed([one.id for one in dependents]), node.step.revision_of
            call.warn(f"{stale} rested on {old}, and must be revised or confirmed.")
        for thread in work.marks()[:1] if self.continues else ():
            sessions.note_thread(call, session, thread)
        return node

    def rerun(self, step: Step, before: Session, solve: Solve, warnings: list[str]) -> Step:
        if original := rules.copied_from(before, step):
            return original
        sent = (step.data or {}) | ({"revises": step.revision_of} if step.revision_of else {})
        args = normalise(sent, self.arguments, warnings)
        if step.revision_of and not hasattr(args, "revises"):
            message = f"A call of {self.name} cannot be taken back. Make a new one."
            raise Refusal("not_computed", message)
        work = Work(self.name, Family(before), solve, args.session_id)
        result = self.run(args, work)
        warnings += work.notes.warnings
        return self.step_of(args, sent, result, work)

    def in_full(self, session: Session, node: Node) -> dict[str, Any]:
        """What to add to a step's arguments, for a revision that inherits nothing from it."""
        if self.inherited is None:
            return {}
        try:
            return self.inherited(Family(session), rules.as_made(session, node))
        except (ValidationError, Refusal):
            return {}  # a redaction has left its arguments unreadable

    def checked_keys(self, step: Step) -> Collection[str] | None:
        # A result may gain fields without a new version.
        return step.result if step.version == self.version else None

    def figures(self, data: Any, result: Any) -> list[Figure]:
        if self.draw is None or result.get("mode") == "facilitation":
            return []
        try:
            typed = convert(data, self.arguments), convert(result, self.results[0])
            return readable(self.draw(*typed))
        except (ValidationError, Refusal):
            return []  # another kind of result, or one that a redaction rewrote

    def subject_of(self, args: Inputs) -> str:
        subject: str = self.subject(args) if callable(self.subject) else getattr(args, self.subject)
        return subject

    def _session(self, call: Call, args: Inputs) -> tuple[Session | None, str | None]:
        session, label = sessions.locate(call, args.session_id)
        thread = self.continues(args) if self.continues else None
        if thread is None or (session and Family(session).calls(self.name, thread)):
            return session, label
        home = sessions.home_of_thread(call, mark(self.name, thread))
        if not home or not Family(home).calls(self.name, thread):
            return session, label
        if session is None and self.rejoins:
            return home, label
        call.warn(
            f"{quoted(thread)} is new to this session. To continue the one in session {home.id}, "
            "pass that as sessionId."
        )
        return session, label

    def __reduce__(self) -> tuple[Any, ...]:
        # The worker imports the tool while it unpickles, before its clock starts.
        return method_named, (self.name,)


def _decorator(
    define: Callable[Concatenate[Compute, P], Method],
) -> Callable[P, Callable[[Compute], Tool]]:
    """Lets the decorator take the fields of `Method`, typed, without listing them again."""
    return lambda *args, **options: lambda compute: define(compute, *args, **options).as_tool()


method = _decorator(Method)


def method_named(name: str) -> Method | None:
    found = toolbox().find(name)
    return found.computation if found and isinstance(found.computation, Method) else None


def _fill_in(call: Call, arguments: dict[str, Any]) -> dict[str, Any]:
    if not bindings.mentions_names(arguments):
        return arguments
    given = respell(arguments, ["sessionId"])[0].get("sessionId")
    session, _ = sessions.locate(call, given.strip() if isinstance(given, str) else None)
    return bindings.with_values(call, session, arguments) if session else arguments


def _run_alone(defined: Method, args: Inputs) -> tuple[Struct, Notes]:
    work = Work(defined.name, Family(Session()), lambda function, *given: function(*given))
    return defined.compute(args, work), work.notes


def _on_wire(attribute: str) -> str:
    return attribute[:-1]


def _by_wire_name(result: Struct) -> dict[str, Any]:
    return dict(zip(result.__struct_encode_fields__, structs.astuple(result), strict=True))
