"""The MCP server's tools, without the server."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from shunt import _core
from shunt._awaiting import offload_line
from shunt._session import Session


@dataclass(frozen=True)
class Tool:
    """`input_schema` is a JSON Schema, and `annotations` has MCP's hints."""

    name: str
    description: str
    input_schema: dict[str, Any]
    annotations: dict[str, Any]


@dataclass(frozen=True)
class ToolAnswer:
    """`text` is for the model. With an `ask_id`, answer that ask and make the same call again."""

    text: str
    is_error: bool
    ask_id: str | None


class Toolbox:
    """A shell and file tools over one session, for a program that talks to a model itself."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._native = _core.Toolbox.of(session._native)
        self.tools = [
            Tool(t["name"], t["description"], t["inputSchema"], t.get("annotations", {}))
            for t in json.loads(self._native.list())
        ]

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolAnswer:
        """A mistake in the call is an answer too."""
        self._session._prepare_to_block("call", "async_call")
        return self._call(name, arguments, _core.CancelToken())

    async def async_call(self, name: str, arguments: Mapping[str, Any]) -> ToolAnswer:
        """Cancelling the task stops a line."""
        self._session._refuse_own_callback()
        cancel = _core.CancelToken()
        return await offload_line(cancel, self._call, name, arguments, cancel)

    def _call(
        self, name: str, arguments: Mapping[str, Any], cancel: _core.CancelToken
    ) -> ToolAnswer:
        text, is_error, ask_id = self._native.call(name, json.dumps(dict(arguments)), cancel)
        return ToolAnswer(text, is_error, ask_id or None)
