import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { before, test } from "node:test";

import { Workspace } from "shunt";

import { enterNewFolder } from "./helpers.mjs";

const make = (options = {}, mounts = {}) =>
  new Workspace(mounts, { runtimes: ["pyodide"], ...options });
const run = (ws, code, options) =>
  ws.shell('python3 -c "$CODE"', { env: { CODE: code }, ...options });
// It keeps the snapshot for the other workspaces.
const first = make();
before(() => first.check());

const LIKE_CPYTHON = `
printf 'a,b\\r\\n1,2\\r\\n' > t.csv; echo 'X = 5' > mine.py
cat > files.py <<'END'
import csv, datetime, functools, mine, mmap, os, pathlib, shutil, sqlite3, sys, tempfile, time, zipfile, zoneinfo
print(sys.argv, mine.X, list(csv.reader(open("t.csv"))), sys.stdin.readline(), os.environ["A"])
os.makedirs("d/e"); shutil.copy2("t.csv", "d/e/c"); os.rename("d/e", "d/f"); os.symlink("f/c", "d/l")
with open("d/l", "r+b") as f: f.seek(2); f.write(b"B"); f.seek(0); print(f.read()); f.truncate(3)
with open("d/l", "a") as f: f.write("+")
pathlib.Path("new").write_text("n"); os.replace("new", "t.csv"); os.chmod("t.csv", 0o600); os.utime("t.csv", (5, 7))
with tempfile.TemporaryDirectory(dir=".") as name: open(name + "/x", "x").close()
base = sqlite3.connect("s.db"); base.execute("create table t as select 6 * 7"); base.close()
print(sqlite3.connect("s.db").execute("select * from t").fetchall(), sorted(map(str, pathlib.Path("d").rglob("*"))))
for name in ["none", "d", "t.csv/a"]:
    try: open(name)
    except OSError as error: print(type(error).__name__)
left_open = open("open", "w"); left_open.write("kept\\n")
archive = zipfile.ZipFile("a.zip", "w"); archive.writestr("a", "zipped\\n")
logged = sqlite3.connect("w.db"); logged.execute("pragma journal_mode=wal"); logged.execute("create table t as select 1")
print(sqlite3.connect("w.db").execute("select * from t").fetchall(), os.access("open", os.X_OK), os.access("open", os.W_OK))
with open("d/l", "r+b") as f, mmap.mmap(f.fileno(), 0) as mapped: mapped[:1] = mapped[:1].upper()
print(time.tzname, time.timezone, time.strftime("%H %Z", time.localtime(0)), datetime.datetime.fromtimestamp(0, zoneinfo.ZoneInfo("Asia/Tokyo")))
deep = functools.lru_cache(None)(lambda n: n and deep(n - 1) + 1); print(deep(450))
sys.exit("the end")
END
python3 -c 'import gzip; packed = gzip.open("z.gz", "wt"); packed.write("packed")'
echo in | A=é TZ=America/New_York python3 -B files.py x -y 2>&1; echo $?; cat d/f/c open; zcat z.gz; unzip -p a.zip; stat -c '%a %Y' t.csv; stat -c %a open d
echo '{"a": [1]}' | python3 -m json.tool; echo 'print(__name__)' | python3 -
python3 -c 'import os, sys; sys.stdout.buffer.write(os.fsencode(sys.argv[1])); sys.exit(259)' $'\\xff' | od -An -tx1; echo $PIPESTATUS`;

test("it answers as CPython does", async (t) => {
  enterNewFolder(t);
  const real = execFileSync("bash", ["-c", `umask 022; ${LIKE_CPYTHON}`], { encoding: "utf8" });

  const { stdout, stderr, runtimes } = await make().shell(`cd /tmp; ${LIKE_CPYTHON}`);

  assert.deepEqual(
    { stdout, stderr, runtimes },
    { stdout: real, stderr: "", runtimes: { python3: "pyodide" } },
  );
});

test("its files are admitted", async () => {
  const ws = make(
    { profiles: { p: { paths: { hide: ["/tmp/key"] } } } },
    { "/ro": { mode: "read" } },
  );
  await ws.shell("echo secret > /tmp/key");
  const code = `import os
print(os.listdir("/tmp"))
for words in [("/tmp/key",), ("/ro/a", "w")]:
    try: open(*words)
    except OSError as error: print(error.strerror)`;

  const { stdout } = await run(await ws.session({ profile: "p" }), code);

  assert.equal(stdout, "[]\nNo such file or directory\nRead-only file system\n");
});

test("through its bridge to Node.js, it reaches nothing of the host", async (t) => {
  const folder = enterNewFolder(t);
  writeFileSync("canary", "CANARY");
  process.env.CANARY = "CANARY";
  let connections = 0;
  const server = createServer(() => connections++).listen(`${folder}/socket`);
  t.after(() => server.close());
  const attempts = [
    `fs.readFileSync("${folder}/canary", "utf8")`,
    `fs.writeFileSync("${folder}/canary", "")`,
    `fs.readdirSync("${folder}")`,
    `fs.readFileSync("/proc/${process.pid}/environ", "utf8")`,
    `load("child_process").execFileSync("/bin/cat", ["${folder}/canary"])`,
    `load("net").connect("${folder}/socket")._handle.getpeername({})`,
    `process.kill(${process.pid}, 0)`,
  ];
  const script = `const load = process.getBuiltinModule, fs = load("fs");
    [${attempts.map((attempt) => `() => ${attempt}`)}].map((attempt) => {
      try { return "reached " + attempt(); } catch { return "refused"; }
    }).join() + " " + process.env.CANARY`;

  const { stdout } = await run(make(), `import js; print(js.eval(${JSON.stringify(script)}))`);

  assert.equal(stdout, `${attempts.map(() => "refused")} undefined\n`);
  assert.deepEqual([readFileSync("canary", "utf8"), connections], ["CANARY", 0]);
});

test("nothing lasts from one command to the next", async () => {
  const code = `import js, json, random
print(hasattr(json, "mark"), hasattr(js, "mark"), random.random()); json.mark = js.mark = 1`;

  const [one, two] = [await run(first, code), await run(first, code)].map(({ stdout }) =>
    stdout.split(" "),
  );

  assert.deepEqual(
    [one.slice(0, 2), two.slice(0, 2), one[2] === two[2]],
    [["False", "False"], ["False", "False"], false],
  );
});

test("limits hold", async () => {
  const ws = make({ limits: { memory: "400MiB", output: 1000 } });

  assert.match((await run(ws, "while 1: pass", { timeout: 2 })).stderr, /timeout/);
  assert.match(
    (await run(ws, "a = [b'a' * 10**7 + bytes(n) for n in range(99)]")).stderr,
    /limits\.memory/,
  );
  assert.match((await run(ws, "while 1: print(1)")).stderr, /limits\.output/);
  assert.equal((await run(ws, "import os; os._exit(3)")).exitCode, 3);
});

test("a .py policy runs on the first Python evaluator", async (t) => {
  enterNewFolder(t);
  writeFileSync(
    "policy.py",
    "\uFEFFimport sys\r\nprint('noise')\r\n{'deny': sys.platform + ctx['command']}\r\n",
  );
  const platformOn = async (runtimes) =>
    (await make({ runtimes, routePolicy: "policy.py" }).shell("ls")).refusal.reason;

  assert.equal(await platformOn(["quickjs", "pyodide", "monty"]), "emscriptenls");
  assert.equal(await platformOn(["monty", "pyodide"]), "montyls");
  assert.match(
    (await make({ routePolicy: { source: "1 / 0" } }).shell("ls")).stderr,
    /ZeroDivisionError/,
  );
});

test("a policy imports nothing that an agent wrote", async () => {
  const source = "import colorsys\nNone";
  for (const routePolicy of [{ source }, { script: { source }, runtime: "pyodide" }]) {
    const ws = make({ routePolicy });
    await ws.files.write("/colorsys.py", "1 / 0");

    assert.equal(String(await ws.shell("echo hi")), "hi\n");
  }
});

test("without the package, the error names it", async (t) => {
  enterNewFolder(t);
  mkdirSync("empty");

  const result = await run(
    make({ runtimes: [{ name: "pyodide", config: { package: "empty" } }] }),
    "0",
  );

  assert.deepEqual([result.exitCode, result.stderr.includes("npm install pyodide")], [125, true]);
});
