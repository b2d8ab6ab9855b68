"""The SDK's sandbox client, and its capabilities with approvals."""

import json
import uuid
from collections.abc import Callable
from typing import Any

from agents import ApplyPatchOperation, RunContextWrapper
from agents.sandbox import Manifest
from agents.sandbox.capabilities import Capability, Compaction, Filesystem, Shell
from agents.sandbox.capabilities.filesystem import FilesystemToolSet
from agents.sandbox.capabilities.shell import ShellToolSet
from agents.sandbox.session import SandboxSession, SandboxSessionState
from agents.sandbox.session.sandbox_client import BaseSandboxClient
from agents.sandbox.snapshot import SnapshotBase, SnapshotSpec, resolve_snapshot
from agents.tool_context import ToolContext

from shunt import Workspace
from shunt.adapters.openai_agents import _approval
from shunt.adapters.openai_agents._session import (
    ShuntSandboxSession,
    ShuntSandboxSessionState,
    inner_session,
)


class ShuntSandboxClient(BaseSandboxClient[None]):
    """`open_workspace` makes each session's workspace, and gets `state=` to resume one."""

    backend_id = "shunt"
    supports_default_options = True

    def __init__(self, open_workspace: Callable[..., Workspace] = Workspace) -> None:
        self._open_workspace = open_workspace

    async def create(
        self,
        *,
        snapshot: SnapshotSpec | SnapshotBase | None = None,
        manifest: Manifest | None = None,
        options: None = None,
    ) -> SandboxSession:
        session_id = uuid.uuid4()
        state = ShuntSandboxSessionState(
            session_id=session_id,
            manifest=self._validate_manifest_for_create(manifest or Manifest()),
            snapshot=resolve_snapshot(snapshot, str(session_id)),
        )
        return await self.resume(state)

    async def resume(self, state: SandboxSessionState) -> SandboxSession:
        if not isinstance(state, ShuntSandboxSessionState):
            raise TypeError(f"cannot resume a sandbox session of the type '{state.type}'")
        state.assert_path_grants_rebound()
        return self._wrap_session(ShuntSandboxSession(state, self._open_workspace))

    async def delete(self, session: SandboxSession) -> SandboxSession:
        await inner_session(session).shutdown()
        return session

    def deserialize_session_state(self, payload: dict[str, object]) -> SandboxSessionState:
        return self._deserialize_session_state_payload(payload, ShuntSandboxSessionState)


def capabilities() -> list[Capability]:
    """The SDK's default capabilities, whose calls need approval where shunt asks."""
    return [
        Filesystem(configure_tools=_approve_patches),
        Shell(configure_tools=_approve_commands),
        Compaction(),
    ]


def _approve_commands(tools: ShellToolSet) -> None:
    tool = tools.exec_command
    session, invoke = inner_session(tool.session), tool.on_invoke_tool

    async def needs_approval(_context: object, arguments: dict[str, Any], _call_id: str) -> bool:
        line = str(arguments.get("cmd"))
        has_met = _approval.has_met_ask(session.state.met_asks, line)
        return has_met or await _approval.shows_ask(session.terminal, line)

    async def invoke_approved(context: ToolContext[Any], text: str) -> Any:
        try:
            line = str(json.loads(text)["cmd"])
        except (ValueError, KeyError, TypeError):
            line = ""  # The tool tells the model of its mistake.
        is_approved = context.is_tool_approved(tool.name, context.tool_call_id)
        with _approval.calling(session.state.met_asks, line, is_approved):
            return await invoke(context, text)

    tool.needs_approval, tool.on_invoke_tool = needs_approval, invoke_approved


def _approve_patches(tools: FilesystemToolSet) -> None:
    tool = tools.apply_patch
    met, invoke = inner_session(tool.session).state.met_asks, tool.on_invoke_tool

    async def needs_approval(
        _context: RunContextWrapper[Any], operation: ApplyPatchOperation, _call_id: str
    ) -> bool:
        return _approval.has_met_ask(met, str(tool.session.normalize_path(operation.path)))

    async def invoke_approved(context: ToolContext[Any], text: str) -> Any:
        operations = tool._parse_and_normalize_input(text)
        first = str(tool.session.normalize_path(operations[0].path)) if operations else ""
        is_approved = context.is_tool_approved(tool.name, context.tool_call_id)
        with _approval.calling(met, first, is_approved):
            return await invoke(context, text)

    tool.needs_approval, tool.on_invoke_tool = needs_approval, invoke_approved
