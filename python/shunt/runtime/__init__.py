"""The entries of a workspace's `runtimes`: built-in types, and your own."""

import os
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from shunt.policy import RouteContext, ScriptSource

__all__ = ["EvaluatorMixin", "Runtime", "RuntimeEntry", "Willing"]

Willing: TypeAlias = (
    ScriptSource | str | os.PathLike[str] | Callable[[RouteContext], bool | Awaitable[bool]]
)


@dataclass(frozen=True)
class RuntimeEntry:
    """A built-in runtime, with the keys of the workspace file. A dict of them serves as well."""

    name: str
    _: KW_ONLY
    type: str | None = None
    captures: Sequence[str] | None = None
    config: Mapping[str, object] | None = None
    script: Willing | None = None
    when: Literal["fits"] | None = None


class Runtime:
    """Your own runtime. Give its settings to the constructor, or as attributes of the class.

    By default it has the name of its class, and captures "@external" if it defines `run`.
    """

    name: str = ""
    captures: Sequence[str] | None = None
    script: Willing | None = None

    def __init__(
        self,
        name: str | None = None,
        *,
        captures: Sequence[str] | None = None,
        script: Willing | None = None,
    ) -> None:
        if name is not None:
            self.name = name
        if captures is not None:
            self.captures = captures
        if script is not None:
            self.script = script

    def run(self, call: Any) -> object:
        """Serves one command, as a function under `shunt.command` does.

        `call` is an Invocation, or an AsyncInvocation if this is `async def`. An exception means
        that the runtime is unreachable, and gives status 125.
        """
        raise NotImplementedError(f"{type(self).__name__} defines no run()")


class EvaluatorMixin(ABC):
    """Lets a Runtime evaluate policy scripts."""

    language: Literal["python", "javascript"] = "python"

    @abstractmethod
    def eval(self, code: str, *, inputs: dict[str, Any]) -> object:
        """Runs `code` with `inputs` as its globals, and returns its last expression's value.

        It may be `async def`. After ten seconds the line fails, and the value is dropped.
        """
