"""A virtual bash terminal for AI agents.

>>> import shunt
>>> shunt.Workspace().run("seq 3 | tac").stdout
'3\\n2\\n1\\n'
"""

from shunt import _core
from shunt._commands import Command, command
from shunt._files import AsyncFiles, DirectoryEntry, Files, FileStatus, FoundPath, FoundText, Page
from shunt._invocation import AsyncInvocation, Invocation, Stopped
from shunt._program import PROGRAM
from shunt._results import (
    AskAnswer,
    AskedScript,
    Change,
    Explanation,
    Finding,
    PendingAsk,
    Placement,
    PolicyAnswer,
    Refusal,
    Replayed,
    Result,
    Review,
)
from shunt._session import RunOptions, Session
from shunt._store import FileStore
from shunt._stream import Chunk, Stream
from shunt._toolbox import Tool, ToolAnswer, Toolbox
from shunt._workspace import Mount, Workspace
from shunt.policy import Ask, Deny, Policy, Route, RouteContext, ScriptSource
from shunt.runtime import EvaluatorMixin, Runtime, RuntimeEntry

__version__ = _core.version

__all__ = [
    "PROGRAM",
    "Ask",
    "AskAnswer",
    "AskedScript",
    "AsyncFiles",
    "AsyncInvocation",
    "Change",
    "Chunk",
    "Command",
    "Deny",
    "DirectoryEntry",
    "EvaluatorMixin",
    "Explanation",
    "FileStatus",
    "FileStore",
    "Files",
    "Finding",
    "FoundPath",
    "FoundText",
    "Invocation",
    "Mount",
    "Page",
    "PendingAsk",
    "Placement",
    "Policy",
    "PolicyAnswer",
    "Refusal",
    "Replayed",
    "Result",
    "Review",
    "Route",
    "RouteContext",
    "RunOptions",
    "Runtime",
    "RuntimeEntry",
    "ScriptSource",
    "Session",
    "Stopped",
    "Stream",
    "Tool",
    "ToolAnswer",
    "Toolbox",
    "Workspace",
    "command",
]
