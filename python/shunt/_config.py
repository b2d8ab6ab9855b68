"""Turns a workspace's arguments into the library's configuration.

Data goes through the reader of the workspace file, so both have the same keys and checks.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from shunt import _core
from shunt._callbacks import POLICY_SECONDS, Callback, Waiter, invoke
from shunt._commands import Command, serve
from shunt._contexts import (
    CommandContext,
    NetworkContext,
    OpContext,
    Record,
    RouteContext,
    SessionContext,
)
from shunt._results import PendingAsk
from shunt._store import FileStore, serve_store
from shunt.policy import Ask, Deny, Policy, Route, ScriptSource
from shunt.runtime import EvaluatorMixin, Runtime, RuntimeEntry

HOOKS: dict[str, type[Record]] = {
    "pre_execute": RouteContext,
    "pre_command": CommandContext,
    "pre_ops": OpContext,
    "pre_session": SessionContext,
    "pre_network": NetworkContext,
}


def plain(value: object) -> object:
    """As JSON can hold it, with `${` kept from naming a variable of the host."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, ScriptSource):
        value = vars(value)
    if isinstance(value, str):
        return value.replace("${", "$${")
    if isinstance(value, Mapping):
        return {plain(key): plain(member) for key, member in value.items()}
    if isinstance(value, Sequence | set | frozenset) and not isinstance(value, bytes):
        return [plain(item) for item in value]
    if value is None or isinstance(value, int | float):
        return value
    raise TypeError(f"a workspace's settings cannot hold {value!r}")


def read_document(document: Mapping[str, object]) -> _core.Config:
    return _core.Config.from_text(json.dumps(plain(_given(document)), ensure_ascii=False))


def describe_runtime(entry: object) -> object:
    """The entry as the file would have it. Builder.add_runtime() supplies what a file cannot."""
    if isinstance(entry, Runtime):
        name = entry.name or type(entry).__name__
        usual = [] if type(entry).run is Runtime.run else ["@external"]
        captures = usual if entry.captures is None else entry.captures
        # The implementation takes the place of this type.
        entry = RuntimeEntry(name, type="monty", captures=captures, script=entry.script)
    if isinstance(entry, RuntimeEntry):
        entry = _given(vars(entry))
    if isinstance(entry, Mapping) and callable(entry.get("script")):
        return {key: value for key, value in entry.items() if key != "script"}
    return entry


def read_answer(answer: object) -> _core.AskAnswer:
    choices = _core.AskAnswer.__members__
    if not isinstance(answer, str) or answer not in choices:
        raise ValueError(f"the answer to an ask is one of {', '.join(choices)}, not {answer!r}")
    return choices[answer]


class Builder:
    """Adds functions to a configuration. The workspace must keep `callbacks`."""

    def __init__(self, config: _core.Config) -> None:
        self.config = config
        self.callbacks: list[Callback] = []

    def add_runtime(self, index: int, entry: object) -> None:
        if isinstance(entry, Runtime):
            name = entry.name or type(entry).__name__
            run = self._register(f"the runtime {name}", serve, entry.run)
            if isinstance(entry, EvaluatorMixin):
                evaluate = self._register(f"the evaluator {name}", _evaluate, entry.eval)
                self.config.set_runtime(index, run, evaluate, entry.language == "javascript")
            else:
                self.config.set_runtime(index, run, None, False)
        script = entry.get("script") if isinstance(entry, Mapping) else getattr(entry, "script", 0)
        if callable(script):
            self.config.set_willing(index, self._register("a runtime's script", _willing, script))

    def set_store(self, path: str, store: FileStore) -> None:
        callback = self._register(f"the mount {path}", serve_store, store)
        self.config.set_store("/" + os.path.normpath(path).lstrip("/"), callback)

    def set_route(self, function: Callable[..., object]) -> None:
        self.config.set_route(self._register("route_policy", _judge, function, RouteContext))

    def add_policies(self, policies: Iterable[Policy]) -> None:
        for policy in policies:
            if not isinstance(policy, Policy):
                raise TypeError(f"expected an instance of shunt.Policy, not {policy!r}")
            name = getattr(policy, "name", type(policy).__name__)
            hooks = _hooks_of(policy, name)
            numbers = [
                self._register(f"{name}.{hook}", _judge, hooks[hook], context)
                if hook in hooks
                else None
                for hook, context in HOOKS.items()
            ]
            self.config.add_policy(name, *numbers)

    def add_commands(self, commands: Iterable[Command]) -> None:
        names = set()
        for each in commands:
            if not isinstance(each, Command):
                raise TypeError(f"{each!r} is not a command; decorate it with @shunt.command")
            if each.name in names:
                raise ValueError(f"commands: duplicate command '{each.name}'")
            names.add(each.name)
            self.config.add_command(each.name, self._register(each.name, each._serve))

    def set_on_ask(self, function: Callable[..., object]) -> None:
        self.config.set_on_ask(self._register("on_ask", _answer, function))

    def set_audit(self, audit: Callable[..., object] | str | os.PathLike[str]) -> None:
        if callable(audit):
            self.config.set_audit(self._register("audit", _record, audit))
        else:
            self.config.set_audit_file(os.fspath(audit))

    def _register(self, name: str, adapter: Callable[..., object], *leading: object) -> int:
        self.callbacks.append(Callback(name, partial(adapter, *leading)))
        return self.callbacks[-1].id


def _given(settings: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in settings.items() if value is not None}


def _hooks_of(policy: Policy, name: str) -> dict[str, Callable[..., object]]:
    """The hooks that it overrides. A misspelt one would guard nothing, so it is an error."""
    hooks = {}
    for spelling in dir(policy):
        method = getattr(policy, spelling) if spelling.startswith("pre_") else None
        if not callable(method) or getattr(method, "__func__", 0) is vars(Policy).get(spelling):
            continue
        hook = "pre_ops" if spelling == "pre_vfs" else spelling
        if hook not in HOOKS:
            raise TypeError(f"{name}.{spelling} is not a hook; they are {', '.join(HOOKS)}")
        if hook in hooks:
            raise TypeError(f"{name} has both pre_ops and pre_vfs, which are one hook")
        hooks[hook] = method
    return hooks


def _hear(function: Callable[..., object], context: type[Record], text: str) -> object:
    data = json.loads(text)
    ctx = context.from_dict(data)
    return invoke(data["session_id"], function, ctx, waiter=Waiter(POLICY_SECONDS))


def _judge(
    function: Callable[..., object], context: type[Record], text: str
) -> tuple[str, str] | None:
    answer = _hear(function, context, text)
    may_route = context is RouteContext
    match answer:
        case None:
            return None
        case Deny(str(reason)):
            return "deny", reason
        case Ask(str(reason)):
            return "ask", reason
        case {"deny": str(reason), **rest} if not rest:
            return "deny", reason
        case {"runtime": str(name), **rest} if may_route and not rest:
            return "route", name
        case Route(str(name)) | str(name) if may_route:
            return "route", name
    routes = "a runtime's name, Route, " if may_route else ""
    raise TypeError(f"expected {routes}Deny, Ask or None, but it returned {answer!r}")


def _willing(function: Callable[..., object], text: str) -> bool:
    answer = _hear(function, RouteContext, text)
    if not isinstance(answer, bool):
        raise TypeError(f"expected True or False, but it returned {answer!r}")
    return answer


def _evaluate(function: Callable[..., object], code: str, text: str) -> str:
    inputs: dict[str, Any] = json.loads(text)
    session_id = inputs.get("ctx", {}).get("session_id", "")
    bound = partial(function, code, inputs=inputs)
    return json.dumps(invoke(session_id, bound, waiter=Waiter(POLICY_SECONDS)))


def _answer(function: Callable[..., object], text: str) -> _core.AskAnswer | None:
    ask = PendingAsk.from_dict(json.loads(text))
    answer = invoke(ask.session_id, function, ask)
    return None if answer is None else read_answer(answer)


def _record(function: Callable[..., object], text: str) -> None:
    record = json.loads(text)
    invoke(record["session_id"] or "", function, record)
