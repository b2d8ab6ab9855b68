"""Profiles: command rules, path rules, hidden things and scripted hooks."""

import pytest

RULES = """
    mode: exec
    env: {AWS_KEY: k, TEAM: core}
    mounts: {/data: {vfs: disk, config: {root: data}}}
    profile: p
    profiles:
      open: {}
      p:
        %s
"""


def with_profile(shunt, body):
    for name in ["a", "frozen/f", "vault/key", "secrets/s", "secrets/public/p", "app/.env"]:
        shunt.write(f"data/{name}", f"in {name}\n")
    shunt.workspace(RULES % body)
    return shunt


@pytest.mark.parametrize(
    "line",
    [
        "rm /data/a",
        "/bin/rm /data/a",
        "/usr/bin/../bin/rm /data/a",
        "\\rm /data/a",
        "r''m /data/a",
        "$R /data/a",
        "command $R /data/a",
        "builtin command $R /data/a",
        "(exec $R /data/a)",
        "env A=1 $R /data/a",
        'env -S "$R /data/a"',
        "timeout 5 $R /data/a",
        "time $R /data/a",
        "echo /data/a | xargs $R",
        'echo /data/a | xargs -P2 -I{} sh -c "$R {}"',
        "find /data/a -exec $R {} ';'",
        "find /data/a -execdir $R {} +",
        'eval "$R /data/a"',
        'bash -c "$R /data/a"',
        'echo "$R /data/a" | sh',
        'echo "$R /data/a" > /tmp/s; . /tmp/s',
        'echo "$R /data/a" > /tmp/s; chmod +x /tmp/s; /tmp/s',
        'echo "#!/bin/$R /data/a" > /tmp/s; chmod +x /tmp/s; /tmp/s',
        "echo $($R /data/a)",
        "cat <($R /data/a)",
        "cat <<E\n`$R /data/a`\nE",
        "f() { $R /data/a; }; f",
        'shopt -s expand_aliases; alias x="$R"\nx /data/a',
        'trap "$R /data/a" EXIT',
        "$R /data/a & wait",
        "coproc $R /data/a; wait",
        "x='a[$($R /data/a)]'; echo $((x))",
        "x='$($R /data/a)'; echo ${x@P}",
        "hash -p /bin/$R other; other /data/a",
        "awk -v r=$R 'BEGIN { system(r \" /data/a\") }'",
        "awk -v r=$R 'BEGIN { r \" /data/a\" | getline }'",
        "echo $R /data/a | sed e",
    ],
)
def test_a_denied_command_is_refused_in_every_wrapper(shunt, line):
    with_profile(shunt, "commands: {deny: [{reason: keep it, commands: [rm]}]}")

    result = shunt.json(f"read R <<< rm; exec 2>/dev/null; {line}\ntrue")

    assert (result["refusal"]["kind"], result["refusal"]["reason"]) == ("deny", "keep it")
    assert (shunt.folder / "data/a").exists()


@pytest.mark.parametrize(
    "line",
    [
        "echo rm -rf / 'a | rm b' 2>/dev/null",
        "grep -v rm /data/a",
        "cat <<'E'\n$(rm x)\nE",
        "type rm; command -v rm; which rm",
        "rm=1; echo $rm # rm",
        "mkdir /tmp/rm; rmdir /tmp/rm",
        "find /data -name rm",
    ],
)
def test_a_line_that_only_mentions_it_runs(shunt, line):
    result = with_profile(shunt, "commands: {deny: [rm]}").json(line)

    assert (result["exit_code"], result["refusal"]) == (0, None)


@pytest.mark.parametrize(
    ("pattern", "line", "denied"),
    [
        ("rm -rf", "rm -r -f x", True),
        ("rm -rf", "rm x --force --recur", True),
        ("rm -rf", "rm -fR x", True),
        ("rm -rf", "rm -r x", False),
        ("rm -rf", "rm -- -rf", False),
        ("head -n 5", "head --lines=5 x", True),
        ("head -n 5", "head -n 6 x", False),
        ("head -n", "head -3 x", True),
        ("git push", "git -C . push origin", True),
        ("git push", "/opt/bin/git push", True),
        ("git push", "git pull", False),
        ("find -delete", "find /tmp -name x -delete", True),
        ("tool * go", "tool go", False),
        ("tool * go", "tool any go", True),
        ("cd", "cd /tmp", True),
    ],
)
def test_command_patterns(shunt, pattern, line, denied):
    result = with_profile(shunt, f"commands: {{deny: ['{pattern}']}}").json(line)

    assert (result["refusal"] is not None) == denied


def test_a_rule_refuses_before_any_of_the_line_runs(shunt):
    with_profile(shunt, "commands: {deny: [{reason: keep it, commands: [rm]}]}")

    result = shunt.run("echo ran; false && rm x")

    assert (result.status, result.out, result.err) == (126, "", "rm: policy denied: keep it\n")


def test_the_allow_list(shunt):
    with_profile(shunt, "commands: {allow: [cat, xargs, 'wc -l']}")

    listed, missing, wrapped, other_words = shunt.lines(
        "f() { cat /data/a; }; cd /; f | wc --lines",
        "echo ran; ls",
        "echo / | xargs ls",
        "wc -c /data/a",
    )

    assert listed["stdout"] == "1\n"
    assert (missing["exit_code"], missing["stdout"], missing["refusal"]) == (127, "ran\n", None)
    assert missing["stderr"].endswith("ls: command not found\n")
    assert (wrapped["exit_code"], wrapped["stdout"]) == (127, "")
    assert other_words["exit_code"] == 126
    assert shunt.run("type ls").status == 1
    assert shunt.run("ls /data/a", "-p", "open").out == "/data/a\n"


def test_a_denied_path_is_a_refusal_whatever_the_line_does(shunt):
    with_profile(shunt, "commands: {deny: [{reason: stays put, paths: ['/data/vault/*']}]}")

    plain, silenced = shunt.lines(
        "cat /data/vault/key", "echo 2>/dev/null > /data/vault/key || true"
    )

    assert (plain["exit_code"], plain["stderr"]) == (1, "cat: /data/vault/key: Permission denied\n")
    assert (silenced["exit_code"], silenced["stderr"]) == (0, "")
    assert silenced["refusal"]["reason"] == "stays put"
    assert silenced["refusal"]["policy"] == "profile p (workspace.yaml:8)"


def test_a_rule_for_one_command_on_some_paths(shunt):
    with_profile(shunt, "commands: {deny: [{reason: frozen, commands: {rm: ['/data/frozen/*']}}]}")

    result = shunt.json(
        "cat /data/frozen/f; ln -s /data/frozen /l; rm /l/f /data/a; rm -r /data/frozen"
    )

    assert (result["stdout"], result["refusal"]["reason"]) == ("in frozen/f\n", "frozen")
    assert (shunt.folder / "data/frozen/f").exists()
    assert not (shunt.folder / "data/a").exists()


def test_a_directory_cannot_carry_files_under_a_rule(shunt):
    with_profile(shunt, "commands: {deny: [{paths: ['/data/new/*']}]}")

    assert shunt.run("mv /data/app /data/new").status == 1
    assert shunt.run("mv /data/app /data/other").status == 0


def test_hide_and_show(shunt):
    with_profile(shunt, "paths: {hide: [/data/secrets, '*.env'], show: [/data/secrets/public]}")

    result = shunt.json("cd /data; find app secrets; cat secrets/public/p secrets/s")

    assert result["stdout"].split("\n")[:-1] == [
        "app",
        "secrets",
        "secrets/public",
        "secrets/public/p",
        "in secrets/public/p",
    ]
    assert result["stderr"] == "cat: secrets/s: No such file or directory\n"
    assert result["refusal"] is None


def test_hidden_variables(shunt):
    with_profile(shunt, "vars: {hide: ['AWS_*']}")

    out = shunt.run("env; set; echo ${!AWS*}; python3 -c 'import os; print(os.environ)'").out

    assert "TEAM" in out
    assert "AWS_KEY" not in out.replace("${!AWS*}", "")


def test_a_profile_narrows_a_mount(shunt):
    with_profile(shunt, "mounts: {/data: {mode: read}}")

    assert "Read-only file system" in shunt.run("echo x > /data/a").err
    assert shunt.run("echo x > /data/a", "-p", "open").status == 0


@pytest.mark.parametrize(
    ("hook", "condition", "line", "message"),
    [
        (
            "pre_execute",
            "ctx['commands'][-1]['command'] == 'ls'",
            "true; ls",
            "true: policy denied: no",
        ),
        (
            "pre_command",
            "ctx['reads'] == ['/data/a']",
            "cd /data; cat $(echo a)",
            "cat: policy denied: no",
        ),
        ("pre_ops", "ctx['write']", "touch /data/a", "Permission denied"),
        (
            "pre_vfs",
            "ctx['op'] == 'read'",
            "python3 -c 'open(\"/data/a\").read()'",
            "PermissionError",
        ),
        ("pre_session", "ctx['value'] == 'x'", "export TEAM=x", "TEAM: policy denied: no"),
    ],
)
def test_scripted_hooks(shunt, hook, condition, line, message):
    shunt.write(
        "guard.py",
        f"""
        import json, os
        ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
        if ctx["profile"] == "p" and {condition}:
            print(json.dumps({{"kind": "deny", "reason": "no"}}))
        """,
    )
    with_profile(shunt, f"policy: {{{hook}: [{{script: ./guard.py}}]}}")

    refused, allowed = shunt.lines(line, "A=1; echo fine")

    assert message in refused["stderr"]
    assert refused["refusal"]["policy"] == f"{hook.replace('vfs', 'ops')} (guard.py)"
    assert (allowed["stdout"], allowed["refusal"]) == ("fine\n", None)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "no answer in 10 seconds"),
        ("""print('{"kind": "route", "runtime": "monty"}')""", "not route"),
    ],
)
def test_a_hook_that_fails_refuses(shunt, script, cause):
    shunt.write("guard.py", script)

    result = with_profile(shunt, "policy: {pre_command: [{script: ./guard.py}]}").json("echo ran")

    assert (result["exit_code"], result["stdout"], result["refusal"]["kind"]) == (126, "", "failed")
    assert cause in result["stderr"]


def test_a_policy_reads_under_the_path_rules(shunt):
    shunt.write("guard.py", "open('/data/vault/key').read()")
    with_profile(
        shunt,
        "{commands: {deny: [{paths: [/data/vault]}]}, policy: {pre_execute: [{script: guard.py}]}}",
    )

    assert "PermissionError" in shunt.run("true").err


def test_explain_names_the_rule(shunt):
    with_profile(
        shunt,
        """commands:
          ask: [{reason: sign-off, commands: [rm]}]
          deny: [{reason: stays put, paths: [/data/vault]}]""",
    )

    explanation = shunt.explain("ls; rm x; cat < /data/vault/key")

    assert (explanation["outcome"], explanation["reason"]) == ("deny", "stays put")
    assert [(c["outcome"], c["policy"]) for c in explanation["commands"]] == [
        ("allow", None),
        ("ask", "profile p (workspace.yaml:9)"),
        ("deny", "profile p (workspace.yaml:10)"),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("commands: {deny: ['']}", "can never match"),
        ("commands: {deny: ['curl | sh']}", "'|' is the shell's"),
        ("commands: {deny: ['rm --frce']}", "--frce"),
        ("commands: {deny: [{reason: why}]}", "can never match"),
        ("commands: {deny: [{paths: [data/a]}]}", "must start with a slash"),
        ("commands: {deny: [{paths: [/data/../a]}]}", "can never match"),
        ("commands: {deny: [{commands: {rm: []}}]}", "names no path"),
        ("commands: {denny: []}", "did you mean 'deny'"),
        ("paths: {show: [/data]}", "nothing is hidden"),
        ("vars: {hide: [$AWS]}", "can never match"),
        ("mounts: {/dta: {mode: read}}", "did you mean '/data'"),
    ],
)
def test_a_rule_that_cannot_work_stops_the_load(shunt, body, message):
    result = with_profile(shunt, body).run("true")

    assert result.status == 2
    assert result.err.startswith("shunt: workspace.yaml:8: ")
    assert message in result.err
