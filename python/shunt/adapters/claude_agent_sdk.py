"""An in-process MCP server for the Claude Agent SDK."""

from typing import Any

import claude_agent_sdk as sdk

import shunt
from shunt import Session
from shunt.adapters import _terminal

SERVER_NAME = "shunt"


def server(session: Session, can_use_tool: sdk.CanUseTool | None = None) -> sdk.McpSdkServerConfig:
    """shunt's tools over a session. Each ask goes to `can_use_tool`, or else stays pending."""
    toolbox = shunt.Toolbox(session)

    def adapt(tool: shunt.Tool) -> sdk.SdkMcpTool[Any]:
        async def call(arguments: dict[str, Any]) -> dict[str, Any]:
            answer = await toolbox.async_call(tool.name, arguments)
            while can_use_tool and (ask := _terminal.find_ask(session, answer.ask_id)):
                context = sdk.ToolPermissionContext(
                    blocked_path=ask.path,
                    decision_reason=ask.reason,
                    description=_terminal.describe(ask),
                )
                reply = await can_use_tool(f"mcp__{SERVER_NAME}__{tool.name}", arguments, context)
                # The call has begun, so other input cannot take its place.
                allows = reply.behavior == "allow" and reply.updated_input in (None, arguments)
                _terminal.answer(session, ask, allows, "claude-agent-sdk")
                answer = await toolbox.async_call(tool.name, arguments)
                if reply.behavior == "deny" and reply.message:
                    text = f"{answer.text}\n{reply.message}"
                    answer = shunt.ToolAnswer(text, answer.is_error, answer.ask_id)
            return {"content": [{"type": "text", "text": answer.text}], "is_error": answer.is_error}

        hints = sdk.ToolAnnotations(**tool.annotations)
        return sdk.SdkMcpTool(tool.name, tool.description, tool.input_schema, call, hints)

    tools = list(map(adapt, toolbox.tools))
    return sdk.create_sdk_mcp_server(SERVER_NAME, shunt.__version__, tools)


def options(session: Session, **given: Any) -> sdk.ClaudeAgentOptions:
    """ClaudeAgentOptions with that server in place of the built-in tools, which act on the host."""
    can_use_tool: sdk.CanUseTool | None = given.get("can_use_tool")
    own = {SERVER_NAME: server(session, can_use_tool)}
    given["mcp_servers"] = {**given.get("mcp_servers", {}), **own}

    # shunt's rules decide about its tools, so the SDK need not ask before each call.
    async def pass_own_tools(
        name: str, arguments: dict[str, Any], context: sdk.ToolPermissionContext
    ) -> sdk.PermissionResult:
        assert can_use_tool
        if name.startswith(f"mcp__{SERVER_NAME}__"):
            return sdk.PermissionResultAllow()
        return await can_use_tool(name, arguments, context)

    if can_use_tool:
        given["can_use_tool"] = pass_own_tools
    else:
        given["allowed_tools"] = [*given.get("allowed_tools", ()), f"mcp__{SERVER_NAME}"]
    return sdk.ClaudeAgentOptions(**{"tools": [], **given})
