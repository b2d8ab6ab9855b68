"""What the text tools do that a script alone cannot show."""


def test_rg_searches_the_directory_when_a_line_has_no_input(shunt):
    results = shunt.lines("cd /tmp; echo needle > f; rg needle", "true | rg needle")
    assert [(r["stdout"], r["exit_code"]) for r in results] == [("f:needle\n", 0), ("", 1)]


def files_of(shunt, line):
    command = shunt.explain(line)["ctx"]["commands"][0]
    return sorted(command["reads"]), sorted(command["writes"])


def test_the_policy_sees_files_and_not_patterns(shunt):
    assert files_of(shunt, "grep word a") == (["/a"], [])
    assert files_of(shunt, "grep -f list a") == (["/a", "/list"], [])
    assert files_of(shunt, "rg --files a") == (["/a"], [])
    assert files_of(shunt, "sed -n 'r in' a") == (["/a", "/in"], [])
    assert files_of(shunt, "sed -i.bak 's/x/y/w log' a") == (["/a"], ["/a", "/a.bak", "/log"])


def test_the_policy_sees_what_sed_runs(shunt):
    commands = shunt.explain("sed 'e rm x' a")["ctx"]["commands"]
    assert [entry["command"] for entry in commands] == ["sed", "rm"]
    assert shunt.explain("sed s/a/b/e a")["ctx"]["dynamic"]
    assert not shunt.explain("sed s/a/b/ a")["ctx"]["dynamic"]


def test_a_limit_leaves_a_file_that_sed_edits_whole(shunt):
    shunt.workspace("limits: {memory: 8MiB}")
    edit, after = shunt.lines("cd /tmp; seq 2 > f; sed -i '2{:a;H;G;ba}' f", "ls; cat f")
    assert edit["exit_code"] == 125
    assert after["stdout"] == "f\n1\n2\n"
