"""A sandbox backend for deepagents and LangChain."""

import base64
import posixpath
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any, TypeVar

from deepagents.backends import protocol as api
from deepagents.backends.utils import (
    _get_backend_read_file_type,
    compile_grep_include_glob,
    perform_string_replacement,
    slice_read_response,
)
from langgraph.config import get_config
from langgraph.types import interrupt

from shunt import PendingAsk, Session
from shunt.adapters import _terminal
from shunt.adapters._terminal import Ended, Terminal

T = TypeVar("T")

MOST_BINARY_BYTES = 500 * 1024
ERROR_CODES = {
    FileNotFoundError: "file_not_found",
    IsADirectoryError: "is_directory",
    NotADirectoryError: "not_a_directory",
    PermissionError: "permission_denied",
}


class ShuntSandbox(api.SandboxBackendProtocol):
    """Commands and files of one session. An ask becomes an interrupt of the graph.

    LangChain's own tests want `write` to refuse a file that exists, and `glob` to give paths below
    its directory. `overwrite` and `absolute_paths` change those two.
    """

    def __init__(
        self, session: Session, *, overwrite: bool = False, absolute_paths: bool = False
    ) -> None:
        self._terminal = Terminal(session)
        self._files = session.files
        self._overwrite = overwrite
        self._absolute_paths = absolute_paths
        self._interrupted: dict[object, _Interrupted] = {}

    @property
    def id(self) -> str:
        return self._terminal.session.id

    def execute(self, command: str, *, timeout: int | None = None) -> api.ExecuteResponse:
        approval = _Approval(self, "execute", {"command": command})
        while True:
            ended = self._terminal.run(command, timeout, batch=approval.batch)
            if not approval.settles(ended.ask_id):
                return _respond(ended, approval.note)

    async def aexecute(self, command: str, *, timeout: int | None = None) -> api.ExecuteResponse:
        approval = _Approval(self, "execute", {"command": command})
        while True:
            ended = await self._terminal.shell(command, timeout, batch=approval.batch)
            if not approval.settles(ended.ask_id):
                return _respond(ended, approval.note)

    def ls(self, path: str) -> api.LsResult:
        try:
            entries = self._call("ls", path, self._files.scandir)
        except OSError as error:
            return api.LsResult(error=_explain(path, error))
        return api.LsResult(
            entries=[
                {
                    "path": posixpath.join(self._terminal.resolve(path), entry.name),
                    "is_dir": entry.status.kind == "directory",
                    "size": entry.status.size,
                    "modified_at": _format_time(entry.status.modified),
                }
                for entry in entries
            ]
        )

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> api.ReadResult:
        try:
            data = self._call("read_file", file_path, self._files.read_bytes)
        except OSError as error:
            return api.ReadResult(error=_explain(file_path, error))
        if b"\0" not in data and _get_backend_read_file_type(file_path) == "text":
            text = data.decode("utf-8-sig", errors="replace")
            page = slice_read_response({"content": text, "encoding": "utf-8"}, offset, limit)
            if page.file_data:
                page.file_data["content"] = page.file_data["content"].removesuffix("\n")
            return page
        if len(data) > MOST_BINARY_BYTES:
            cause = f"Binary file exceeds maximum preview size of {MOST_BINARY_BYTES} bytes"
            return api.ReadResult(error=f"File '{file_path}': {cause}")
        content = base64.b64encode(data).decode()
        return api.ReadResult(file_data={"content": content, "encoding": "base64"})

    def write(self, file_path: str, content: str) -> api.WriteResult:
        try:
            if not self._overwrite and self._exists(file_path):
                advice = "Edit it, or delete it first."
                return api.WriteResult(error=f"File '{file_path}' already exists. {advice}")
            self._write("write_file", file_path, content.encode(), content=content)
        except OSError as error:
            return api.WriteResult(error=_explain(file_path, error))
        return api.WriteResult(path=file_path)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> api.EditResult:
        shown = {"old_string": old_string, "new_string": new_string}
        try:
            data = self._call("edit_file", file_path, self._files.read_bytes)
            text = data.decode(errors="surrogateescape")
            # The model reads every line end as a newline.
            if text.count("\r\n") == text.count("\n") > 0:
                old_string, new_string = (re.sub("\r?\n", "\r\n", each) for each in shown.values())
            if old_string and not replace_all and (count := text.count(old_string)) > 1:
                advice = "Add context to pick one, or set replace_all."
                return api.EditResult(error=f"Found multiple matches ({count}). {advice}")
            outcome = perform_string_replacement(text, old_string, new_string, replace_all)
            if isinstance(outcome, str):
                return api.EditResult(error=outcome)
            edited = outcome[0].encode(errors="surrogateescape")
            self._write("edit_file", file_path, edited, **shown)
        except OSError as error:
            return api.EditResult(error=_explain(file_path, error))
        return api.EditResult(path=file_path, occurrences=outcome[1])

    def delete(self, file_path: str) -> api.DeleteResult:
        try:
            self._call("delete", file_path, lambda path: self._files.remove(path, recursive=True))
        except OSError as error:
            return api.DeleteResult(error=_explain(file_path, error))
        return api.DeleteResult(path=file_path)

    def grep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
    ) -> api.GrepResult:
        root = self._terminal.resolve(path)
        limit = sys.maxsize if max_count is None else max_count
        try:
            page = self._files.search(
                pattern, root, glob=glob or "", fixed=True, ignored=True, limit=limit
            )
        except OSError as error:
            return api.GrepResult(error=_explain(root, error))
        return api.GrepResult(
            matches=[{"path": at.path, "line": at.line, "text": at.text} for at in page.items],
            truncated=page.has_more or page.unreadable > 0,
        )

    def glob(self, pattern: str, path: str | None = None) -> api.GlobResult:
        root = self._terminal.resolve(path)
        try:
            matches = compile_grep_include_glob(pattern)  # It alone knows the rule for dot files.
            page = self._files.glob(pattern, root, ignored=True)
        except ValueError as error:
            return api.GlobResult(error=str(error))
        except OSError as error:
            return api.GlobResult(error=_explain(root, error))
        return api.GlobResult(
            matches=[
                {"path": each.path if self._absolute_paths else below, "is_dir": each.is_directory}
                for each in page.items
                if matches(below := posixpath.relpath(each.path, root))
            ],
            truncated=page.unreadable > 0,
            truncation_reason="unreadable" if page.unreadable else None,
        )

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[api.FileUploadResponse]:
        return [api.FileUploadResponse(path, self._upload(path, data)) for path, data in files]

    def download_files(self, paths: list[str]) -> list[api.FileDownloadResponse]:
        return [self._download(path) for path in paths]

    def _upload(self, path: str, data: bytes) -> str | None:
        if not posixpath.isabs(path):
            return api.INVALID_PATH
        try:
            _terminal.write_with_parents(self._files, path, data)
        except OSError as error:
            return ERROR_CODES.get(type(error), error.strerror)
        return None

    def _download(self, path: str) -> api.FileDownloadResponse:
        if not posixpath.isabs(path):
            return api.FileDownloadResponse(path, error=api.INVALID_PATH)
        try:
            return api.FileDownloadResponse(path, self._files.read_bytes(path))
        except OSError as error:
            code = ERROR_CODES.get(type(error), error.strerror)
            return api.FileDownloadResponse(path, error=code)

    def _exists(self, path: str) -> bool:
        try:
            self._call("ls", path, self._files.stat)
        except FileNotFoundError:
            return False
        return True

    def _write(self, tool: str, path: str, data: bytes, **shown: str) -> None:
        self._call(
            tool, path, lambda to: _terminal.write_with_parents(self._files, to, data), **shown
        )

    def _call(self, tool: str, path: str, call: Callable[[str], T], **shown: str) -> T:
        approval = _Approval(self, tool, {"file_path": path, **shown})
        while True:
            try:
                outcome = call(self._terminal.resolve(path))
            except OSError as error:
                if not approval.settles(_terminal.ask_in(error)):
                    error.strerror = f"{error.strerror} {approval.note}".strip()
                    raise
            else:
                approval.settles(None)
                return outcome


@dataclass(frozen=True)
class _Interrupted:
    decisions: int  # Those that came before this ask.
    ask: PendingAsk


class _Approval:
    """The asks of one call. A graph that resumes runs the call again, and repeats every decision.

    The line, though, goes on from where it stood. So the decisions that it has had are skipped.
    """

    def __init__(self, sandbox: ShuntSandbox, tool: str, arguments: dict[str, str]) -> None:
        self._session = sandbox._terminal.session
        self._interrupted = sandbox._interrupted
        self._action = {"name": tool, "args": arguments}
        place = _place_in_graph()
        self._task = place.get("checkpoint_ns")
        self.batch = place.get("checkpoint_map", {}).get("")  # The outermost graph's step.
        self.note = ""  # What a person who rejected had to say.
        self._key = (self._task, tool, *arguments.values())
        self._decisions = 0
        if earlier := self._interrupted.get(self._key):
            for _ in range(earlier.decisions):
                interrupt(None)
            self._decisions = earlier.decisions
            self._decide(earlier.ask)

    def settles(self, ask_id: str | None) -> bool:
        """Whether the call met an ask that now has its answer, and is to be made again."""
        ask = _terminal.find_ask(self._session, ask_id) if self._task else None
        if ask:
            self._decide(ask)
        else:
            self._interrupted.pop(self._key, None)
        return ask is not None

    def _decide(self, ask: PendingAsk) -> None:
        self._interrupted[self._key] = _Interrupted(self._decisions, ask)
        review = {"action_name": self._action["name"], "allowed_decisions": ["approve", "reject"]}
        reply = interrupt(
            {
                "action_requests": [{**self._action, "description": _terminal.describe(ask)}],
                "review_configs": [review],
            }
        )
        self._decisions += 1
        _terminal.answer(self._session, ask, _approves(reply), "langgraph")
        self.note += reply["decisions"][0].get("message") or ""


def _approves(reply: Any) -> bool:
    match reply:
        case {"decisions": [{"type": "approve" | "reject" as decision}]}:
            return bool(decision == "approve")
    raise TypeError(f'resume with {{"decisions": [{{"type": "approve"}}]}} or "reject": {reply!r}')


def _place_in_graph() -> dict[str, Any]:
    try:
        return get_config().get("configurable", {})
    except RuntimeError:  # No graph is running.
        return {}


def _respond(ended: Ended, note: str) -> api.ExecuteResponse:
    *parts, last = [part for part in (*ended.texts(), note) if part] or [""]
    output = "".join(part.removesuffix("\n") + "\n" for part in parts) + last
    return api.ExecuteResponse(output, ended.exit_code)


def _explain(path: str, error: OSError) -> str:
    code = ERROR_CODES.get(type(error))
    return f"Path '{path}': " + (f"{code} ({error.strerror})" if code else str(error.strerror))


def _format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat()
