"""A sandbox client and a shell tool for the OpenAI Agents SDK."""

from shunt.adapters.openai_agents._client import ShuntSandboxClient, capabilities
from shunt.adapters.openai_agents._session import ShuntSandboxSession, workspace_of
from shunt.adapters.openai_agents._shell_tool import shell_tool

__all__ = [
    "ShuntSandboxClient",
    "ShuntSandboxSession",
    "capabilities",
    "shell_tool",
    "workspace_of",
]
