"""The SDK approves a call before it runs, while shunt asks as it goes.

A call needs approval if its text shows an ask, or if it has met one before. The approval covers
those asks and no others.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from shunt import PendingAsk, Session
from shunt.adapters import _terminal
from shunt.adapters._terminal import Ended, Terminal

MOST_REMEMBERED = 256

# Digests of the asks that each call has met, by the digest of its text.
MetAsks = dict[str, list[str]]


@dataclass
class _Call:
    met: MetAsks
    key: str
    is_approved: bool


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


@contextmanager
def calling(met: MetAsks, text: str, is_approved: bool | None) -> Iterator[None]:
    token = _call.set(_Call(met, _digest(text), bool(is_approved)))
    try:
        yield
    finally:
        _call.reset(token)


def is_in_call() -> bool:
    return _call.get() is not None


def has_met_ask(met: MetAsks, text: str) -> bool:
    return _digest(text) in met


async def shows_ask(terminal: Terminal, line: str) -> bool:
    return (await terminal.session.async_explain(line, cwd=terminal.cwd)).outcome == "ask"


async def run(
    terminal: Terminal, line: str, timeout: float | None, env: dict[str, str] | None = None
) -> Ended:
    shown: list[str] = []
    is_first_shown = False
    if (call := _call.get()) and call.is_approved:
        explanation = await terminal.session.async_explain(line, cwd=terminal.cwd, env=env)
        shown = [each.command for each in explanation.commands if each.outcome == "ask"]
        is_first_shown = explanation.outcome == "ask"
    while True:
        ended = await terminal.shell(line, timeout, env=env)
        ask = _terminal.find_ask(terminal.session, ended.ask_id)
        if ask is None:
            return ended
        is_shown = is_first_shown or any(name in shown for name in ask.words[:1])
        is_first_shown = False
        if not allow(terminal.session, ask, is_shown):
            return ended


def allow(session: Session, ask: PendingAsk, is_shown: bool = False) -> bool:
    """Answers an ask that the running call's approval covers, and remembers any other."""
    call = _call.get()
    if call is None:
        return False
    digest = _digest(repr((ask.words, ask.cwd, ask.path, ask.scripts)))
    if call.is_approved and (is_shown or digest in call.met.get(call.key, ())):
        _terminal.answer(session, ask, True, "openai-agents")
        return True
    call.met[call.key] = [*call.met.pop(call.key, ()), digest][-MOST_REMEMBERED:]
    if len(call.met) > MOST_REMEMBERED:
        del call.met[next(iter(call.met))]
    return False


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
