"""The SDK's ShellTool."""

from typing import Any

from agents import RunContextWrapper, tool

from shunt import Session
from shunt.adapters._terminal import Terminal
from shunt.adapters.openai_agents import _approval


def shell_tool(session: Session, **options: Any) -> tool.ShellTool:
    """A ShellTool whose commands run in a session, and need approval where shunt asks."""
    terminal = Terminal(session)
    met: _approval.MetAsks = {}

    async def needs_approval(
        _context: RunContextWrapper[Any], action: tool.ShellActionRequest, _call_id: str
    ) -> bool:
        for line in action.commands:
            if _approval.has_met_ask(met, line) or await _approval.shows_ask(terminal, line):
                return True
        return False

    async def execute(request: tool.ShellCommandRequest) -> tool.ShellResult:
        action = request.data.action
        is_approved = request.ctx_wrapper.is_tool_approved(made.name, request.data.call_id)
        outputs = []
        for line in action.commands:
            with _approval.calling(met, line, is_approved):
                ended = await _approval.run(terminal, line, (action.timeout_ms or 0) / 1000)
            outcome = tool.ShellCallOutcome("exit", ended.exit_code)
            if ended.timed_out:
                outcome = tool.ShellCallOutcome("timeout")
            outputs.append(tool.ShellCommandOutput(*ended.texts(), outcome, line))
            if ended.timed_out or ended.ask_id:  # The next command would drop a parked line.
                break
        return tool.ShellResult(outputs, action.max_output_length)

    made = tool.ShellTool(executor=execute, needs_approval=needs_approval, **options)
    return made
