"""The interactive terminal, on a pseudo-terminal."""

import fcntl
import os
import select
import signal
import termios
from contextlib import contextmanager

import pytest

PROMPT = "shunt:/$ "
UP, LEFT = "\x1b[A", "\x1b[D"
CTRL_A, CTRL_C, CTRL_D, CTRL_R, CTRL_W = "\x01", "\x03", "\x04", "\x12", "\x17"


class Terminal:
    def __init__(self, process, keyboard):
        self.process = process
        self.keyboard = keyboard
        self.unread = b""

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def read_until(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.keyboard], [], [], 30)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.keyboard, 4096).replace(b"\r", b"")
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def enter(self, keys, prompt=PROMPT):
        """Types a line, and returns what is printed between its echo and the next prompt."""
        self.type(keys + "\r")
        self.read_until("\n")
        return self.read_until(prompt)


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@contextmanager
def open_terminal(shunt):
    keyboard, device = os.openpty()
    shunt.env["TERM"] = "xterm"
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], device)
    with shunt.start(
        *shunt.options, **streams, start_new_session=True, preexec_fn=take_terminal
    ) as process:
        try:
            terminal = Terminal(process, keyboard)
            terminal.read_until(PROMPT)
            yield terminal
        finally:
            process.kill()
            os.close(device)
            os.close(keyboard)


@pytest.fixture
def terminal(shunt):
    with open_terminal(shunt) as opened:
        yield opened


def test_state_lasts_and_the_prompt_shows_the_directory(terminal):
    assert terminal.enter("x=é; cd /tmp", "shunt:/tmp$ ") == ""
    assert terminal.enter("echo $x", "shunt:/tmp$ ") == "é\n"


def test_an_unfinished_command_asks_for_more(terminal):
    terminal.enter("for i in 1 2; do", "> ")
    terminal.enter("echo $i", "> ")
    assert terminal.enter("done") == "1\n2\n"


def test_a_line_can_be_edited(terminal):
    assert terminal.enter(f"cho aéc wrong{CTRL_W}{LEFT * 3}b{CTRL_A}e") == "abéc\n"


def test_history_is_recalled_and_kept_for_the_next_terminal(shunt):
    with open_terminal(shunt) as first:
        first.enter("echo one")
        first.enter("echo two")
        assert first.enter(UP * 2) == "one\n"
    with open_terminal(shunt) as second:
        assert second.enter(UP * 2) == "two\n"
    assert (shunt.folder / ".shunt_history").stat().st_mode & 0o077 == 0


def test_history_can_be_searched(terminal):
    terminal.enter("echo $((6 * 7))")
    terminal.enter("true")
    terminal.type(f"{CTRL_R}6\r")
    terminal.read_until("42\n")
    terminal.read_until(PROMPT)
    assert terminal.enter("echo next") == "next\n"


def test_ctrl_c_drops_what_is_typed(terminal):
    terminal.enter("x=1; if true; then", "> ")
    terminal.type("echo never" + CTRL_C)
    terminal.read_until(PROMPT)
    assert terminal.enter('echo "[$x]"') == "[]\n"


@pytest.mark.parametrize(
    "command", ["sleep 600", "cat", "while :; do :; done", "python3 -c 'while True: pass'"]
)
def test_ctrl_c_ends_the_line_and_keeps_the_session(terminal, command):
    terminal.enter(f"x=kept; echo started; {command}; x=lost", "started\n")
    terminal.type(CTRL_C)
    terminal.read_until(PROMPT)
    assert terminal.enter("echo $? $x") == "130 kept\n"


def test_a_command_reads_the_keyboard(terminal):
    terminal.enter("echo started; wc -l", "started\n")
    terminal.type("a\rb\r" + CTRL_D)
    assert terminal.read_until(PROMPT) == "a\nb\n2\n"


@pytest.mark.parametrize("keys, status", [("exit 5\r", 5), (CTRL_D, 1)])
def test_leaving_gives_the_last_status(terminal, keys, status):
    terminal.enter("false")
    terminal.type(keys)
    assert terminal.process.wait(30) == status
    assert termios.tcgetattr(terminal.keyboard)[3] & termios.ECHO


def test_being_killed_restores_the_terminal(terminal):
    terminal.process.terminate()
    assert terminal.process.wait(30) == -signal.SIGTERM
    assert termios.tcgetattr(terminal.keyboard)[3] & termios.ECHO


def test_an_ask_is_answered_at_a_prompt(shunt):
    shunt.workspace(
        "{profile: p, profiles: {p: {commands: {ask: [{reason: why, commands: [seq]}]}}}}"
    )

    def answer(terminal, key):
        terminal.type("seq 1\r")
        terminal.read_until("seq 1 requires approval: why")
        terminal.read_until("[n] no: ")
        terminal.type(key)
        return terminal.read_until(PROMPT)

    with open_terminal(shunt) as terminal:
        assert answer(terminal, "y") == "once\n1\n"
        assert answer(terminal, "n") == "no\nseq: policy denied: why\n"
        assert "requires approval: why (ask " in answer(terminal, CTRL_C)
        assert answer(terminal, "s") == "for the session\n1\n"
        assert terminal.enter("seq 1") == "1\n"
