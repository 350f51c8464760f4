"""Runs every call: read it, decide, append one record, and only then reply."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import thread_time
from typing import Any, TypeVar

from msgspec import structs

from thoughtlog.kernel.dispatch import limits, long_writes
from thoughtlog.kernel.dispatch.batch import Batch
from thoughtlog.kernel.dispatch.call import (
    Call,
    Caller,
    Draft,
    Services,
    SlowWork,
    SlowWorkUnderLock,
)
from thoughtlog.kernel.dispatch.continuation import Pages
from thoughtlog.kernel.dispatch.decision import Decision, run_tool
from thoughtlog.kernel.dispatch.definition import Forward, Tool, Toolbox
from thoughtlog.kernel.dispatch.recording import Recording, recording
from thoughtlog.kernel.dispatch.replies import refusal_reply, with_warning
from thoughtlog.kernel.dispatch.request import Request, read_request
from thoughtlog.kernel.dispatch.retries import retried
from thoughtlog.kernel.dispatch.waiting import Wait, Waiting
from thoughtlog.kernel.log.events import Projection
from thoughtlog.kernel.log.record import Head, Reply
from thoughtlog.kernel.log.views import Snapshot, Views
from thoughtlog.kernel.refusal import Refusal, StoreFault
from thoughtlog.kernel.shapes import Result
from thoughtlog.kernel.wording import nearest, quoted

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_FORWARDS = 4
# Slow work whose input keeps changing under it is at last done holding the lock.
_ATTEMPTS_OUTSIDE_LOCK = 4


@dataclass(frozen=True)
class Policy:
    """The settings and hooks that apply to every call."""

    reply_limit: int = limits.REPLY_BYTES
    allowed: Callable[[str], bool] = lambda name: True
    guards: Sequence[Callable[[Tool, Caller], None]] = ()
    """Run once before a call; each may refuse it."""
    prepare: Callable[[Caller], None] = lambda caller: None
    """Runs before a call that the guards have let through."""
    project: Callable[[Snapshot, str], str] = lambda snapshot, name: name
    """The project that a caller's name for it leads to, after renames and merges."""
    view: Callable[[Snapshot, str], Snapshot] = lambda snapshot, project: snapshot
    """The store as a project's calls see it in this process."""
    complete: Callable[[Call, bool], None] = lambda call, is_tool: None
    """Runs on each call that was not refused, after its handler. It may add to the events."""
    subject: Callable[[Snapshot, dict[str, Any]], str | None] = lambda snapshot, arguments: None
    """The stream that a call's arguments name, so that its reads and refusals can be found."""
    changed: Callable[[Projection[Any], str], None] = lambda projection, key: None
    """Hears of each stream that a call has changed, once that is durable."""


class Dispatcher:
    def __init__(self, views: Views, tools: Toolbox, services: Services, policy: Policy) -> None:
        self._views = views
        self._log = views.log
        self._tools = tools
        self._services = services
        self._policy = policy
        self._pages = Pages(policy.reply_limit)
        self._waiting = Waiting(views)

    def call(
        self,
        name: str,
        arguments: Any,
        caller: Caller,
        precondition: Callable[[Call], None] | None = None,
    ) -> Reply:
        """Never raises: every failure is a refused reply.

        `precondition` may refuse the call. It sees the very state that a write is stored after.
        """
        request = self._read(name, arguments, caller)
        request.precondition = precondition
        notices, caller.notices = caller.notices, []
        request.warnings += notices
        try:
            reply = self._run_patiently(request, caller)
        except StoreFault as fault:
            reply = refusal_reply(fault, request.tool, {"recorded": False})
        if reply.refused:  # a refusal shows no warnings
            caller.notices += notices
        return reply

    def perform(
        self, name: str, arguments: dict[str, Any], decide: Callable[[Call], Result], caller: Caller
    ) -> Reply:
        """Run a command that is no tool, such as an import. It is recorded if it changes things."""

        def handler(call: Call, args: dict[str, Any]) -> Result:
            return decide(call)

        request = read_request(name, Tool(handler, name, "", {}), arguments)
        reply = self._run(request, caller, command=True)
        if reply.refused:
            raise Refusal(reply.data["code"], reply.data["message"], reply.data["field"])
        return reply

    def perform_batch(self, decide: Callable[[Batch], T]) -> T:
        """Store all the calls that `decide` adds, or none. Like a tool, it may be run again."""
        result = decide(batch := Batch(self._services, self._views.now()))
        if batch.records:
            with self._log.exclusive():
                if (now := self._views.now()).head != batch.snapshot.head:
                    result = decide(batch := Batch(self._services, now))
                self._log.append(batch.records)
        for stream, drafts in batch.drafts.items():
            self._keep(batch.head.generation, stream, *drafts.popitem())
        return result

    def _read(self, name: str, arguments: Any, caller: Caller) -> Request:
        """The request for the tool that the call is finally meant for."""
        via: str | None = None
        warnings: list[str] = []
        for _ in range(_MOST_FORWARDS):
            try:
                request = read_request(name, self._tools.find(name), arguments)
            except Refusal as refusal:  # the tool could not be loaded
                return replace(read_request(name, None, arguments), refusal=refusal, via=via)
            request.via, request.warnings = via, warnings + request.warnings
            try:
                tool = self._admit(request, caller)
                if request.refusal or not tool.forwards:
                    return request
                call = self._new_call(request, caller, self._views.now(), SlowWork())
                target = tool.handler(call, request.read_arguments(request.warnings))
            except Refusal as refusal:
                request.refusal = refusal
                return request
            assert isinstance(target, Forward)
            (name, arguments), via = target, via or tool.name
            warnings = request.warnings + call.warnings
        message = f"The call was passed on {_MOST_FORWARDS} times. Call the tool itself."
        return replace(request, refusal=Refusal("invalid_argument", message, "name"))

    def _admit(self, request: Request, caller: Caller) -> Tool:
        if request.tool is None:
            near = nearest(request.name, self._tools.names())
            hint = f"Did you mean {near}? " if near else ""
            message = f"There is no tool {quoted(request.name)}. {hint}Search with find_tools."
            raise Refusal("unknown_tool", message, "name")
        if not self._policy.allowed(request.name):
            message = (
                f"{request.name} is not allowed here. The user can add it to THOUGHTLOG_ALLOW."
            )
            raise Refusal("not_allowed", message, "name")
        if not request.tool.forwards:
            for guard in self._policy.guards:
                guard(request.tool, caller)
            self._policy.prepare(caller)
        return request.tool

    def _run_patiently(self, request: Request, caller: Caller) -> Reply:
        """Only the attempt that does not ask to wait is recorded."""
        began = time.monotonic()
        while True:
            try:
                return self._run(request, caller)
            except Wait as wanted:
                caller.step_aside()
                try:
                    self._waiting.until_over(wanted, caller.abandoned)
                    self._policy.prepare(caller)
                except Refusal as refusal:
                    request.refusal = refusal
            request.waited = time.monotonic() - began

    def _run(self, request: Request, caller: Caller, *, command: bool = False) -> Reply:
        # Decide first without the lock: that does the slow work and warms the caches. If anyone
        # wrote meanwhile, a write is decided again under the lock, unless that would take long.
        slow_work, lead = SlowWork(), 0
        limit = 0 if command else self._policy.reply_limit
        writes = not (request.refusal or (request.tool and request.tool.read_only))
        for attempt in range(_ATTEMPTS_OUTSIDE_LOCK):
            is_last = attempt == _ATTEMPTS_OUTSIDE_LOCK - 1
            slow_work.allowed, started = True, thread_time()
            decision = self._decide(request, caller, self._views.now(), slow_work, lead)
            if command and decision.is_idle:
                return decision.reply({})
            seen, packed = decision.call.snapshot.head, None
            is_long = thread_time() - started > long_writes.LONG_SECONDS
            if writes and is_long and not request.precondition:  # which may read any stream
                packed = self._pack(decision, seen._replace(position=seen.position + lead), limit)
            try:
                with self._log.exclusive():
                    now = self._views.now()
                    if packed and not long_writes.still_holds(self._log, packed, seen, now.head):
                        packed = None
                        if not is_last:
                            lead = long_writes.lead_after(seen, now.head)
                            continue
                    is_outdated = (
                        now.head != seen if writes else now.head.generation != seen.generation
                    )
                    if not packed and (is_outdated or lead):
                        slow_work.allowed = is_last
                        decision = self._decide(request, caller, now, slow_work)
                    if command and decision.is_idle:
                        return decision.reply({})
                    packed = packed or self._pack(decision, now.head, limit)
                    self._log.append(long_writes.sealed_after(now.head, packed, decision.call))
            except SlowWorkUnderLock:
                continue
            except StoreFault as fault:
                if not decision.is_idle:
                    raise
                return _unrecorded(decision, fault, limit)
            self._views.appended(now.head.generation, packed.header)
            return self._finish(decision, caller, packed.reply, packed.header.position, limit)
        raise AssertionError("the last attempt always commits")

    def _new_call(
        self, request: Request, caller: Caller, snapshot: Snapshot, slow_work: SlowWork
    ) -> Call:
        now = snapshot.present()
        if (project := self._policy.project(snapshot, caller.project)) != caller.project:
            caller = replace(caller, project=project)
        snapshot = self._policy.view(snapshot, caller.project)
        call = Call(
            self._services, caller, snapshot, now, request.name, request.arguments, slow_work
        )
        call.warnings += request.warnings
        call.waited = request.waited
        return call

    def _decide(
        self,
        request: Request,
        caller: Caller,
        snapshot: Snapshot,
        slow_work: SlowWork,
        lead: int = 0,
    ) -> Decision:
        """For the position that leaves `lead` others free before it."""
        call = self._new_call(request, caller, snapshot, slow_work)
        call.position += lead
        try:
            if request.refusal:
                raise request.refusal
            if request.common.cursor:
                return self._pages.page(request, call)
            if request.precondition:
                request.precondition(call)
            decision = retried(request, call) or run_tool(request, call)
            self._policy.complete(call, request.tool is self._tools.find(request.name))
            return decision
        except StoreFault:
            raise
        except Refusal as refusal:
            failure = refusal
        except Exception as error:
            logger.exception("%s failed", request.name)
            failure = Refusal(
                "internal_error",
                f"{request.name} failed with {type(error).__name__}, and nothing was changed. "
                "This is a fault in thoughtlog; the server's error output has the details.",
            )
        return Decision(request, self._new_call(request, caller, snapshot, slow_work), failure)

    def _pack(self, decision: Decision, head: Head, limit: int) -> Recording:
        call = decision.call
        subject = None if call.changed() else self._policy.subject(call.snapshot, call.arguments)
        return recording(decision, head, subject, limit)

    def _keep(self, generation: bytes, stream: str, position: int, draft: Draft) -> None:
        self._views.keep(generation, stream, draft.folded(position))
        self._policy.changed(draft.projection, draft.key)

    def _finish(
        self, decision: Decision, caller: Caller, reply: Reply, position: int, limit: int
    ) -> Reply:
        """The call is durable: now caches, the connection and files may follow it."""
        call = decision.call
        for stream, draft in call.changed():
            self._keep(call.snapshot.head.generation, stream, position, draft)
        caller.memo.update(call.remembered)
        reply = decision.first_page(reply, position, limit)
        for action in call.afterwards:
            try:
                action()
            except StoreFault as fault:  # its own message says that nothing was changed
                late = f"The call is stored, but its files were not written ({fault.code})."
                reply = with_warning(reply, late)
            except Refusal as refusal:
                reply = with_warning(reply, refusal.message)
            except Exception:
                logger.exception("work after %s failed", call.tool)
                reply = with_warning(reply, "The call is stored, but work after it failed.")
        return reply


def _unrecorded(decision: Decision, fault: StoreFault, limit: int) -> Reply:
    """A read is still answered when its record cannot be stored."""
    seen = decision.call.snapshot.position
    decision.call.warn(f"This call is not recorded. {fault.message}")
    reply = decision.first_page(decision.reply({"position": seen, "asOf": seen}), 0, limit)
    return structs.replace(reply, data=reply.data | {"recorded": False})
