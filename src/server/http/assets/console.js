// Agents' text only ever enters the page through element(), as text.

const POLL_MS = 1000;
const MOST_LINES = 200;
const LONGEST_LINE = 1000;
const MOST_DIFF_LINES = 5000;

const byId = (id) => document.getElementById(id);
const state = { token: sessionStorage.getItem("token"), workspace: "", next: null };

// A character that is invisible, or that reorders others, could disguise what is being approved.
function visible(text) {
  const spell = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  return text.replace(/(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, spell);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (child instanceof Node ? child : visible(String(child)))));
  return made;
}

function quoted(word) {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return `'${word.replaceAll("'", "'\\''").replaceAll("\n", () => "'$'\\n''")}'`;
}

async function call(path, body) {
  const response = await fetch(`v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${state.token}` },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json();
  if (response.status === 401 || response.status === 403) useToken(null);
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// An answer that comes after another workspace was chosen is null.
async function callWorkspace(path, body) {
  const asked = state.workspace;
  const answer = asked && (await call(`workspaces/${asked}/${path}`, body));
  return asked && asked === state.workspace ? answer : null;
}

// The next poll clears only its own complaint, so that there is time to read another's.
async function reporting(action, source = "user") {
  const status = byId("status");
  try {
    await action();
    if (source === "user" || status.dataset.source === source) status.textContent = "";
  } catch (error) {
    status.textContent = error instanceof TypeError ? "The server cannot be reached." : visible(error.message);
    status.dataset.source = source === "poll" && state.token ? "poll" : "user";
  }
}

function setOptions(select, options) {
  const listed = JSON.stringify(options);
  if (select.dataset.listed === listed) return;
  const chosen = select.value;
  select.dataset.listed = listed;
  select.replaceChildren(...options.map(([value, text]) => new Option(visible(text), value, false, value === chosen)));
}

const agentOf = (record) => record.agent_id || record.session_id.slice(0, 8);

// ---- Asks

function askItem(ask) {
  const facts = [`${agentOf(ask)} in ${ask.workspace_id}`];
  if (ask.cwd) facts.push(`from ${ask.cwd}`);
  if (ask.path) facts.push(`on ${ask.path}`);
  const button = (text, answer, scope) => {
    const made = element("button", "", text);
    made.onclick = () =>
      reporting(async () => {
        await call(`workspaces/${ask.workspace_id}/asks/${encodeURIComponent(ask.id)}`, { answer, scope });
        await showAsks();
      });
    return made;
  };
  const item = element(
    "li", "",
    element("code", "", ask.words.map(quoted).join(" ")),
    ...ask.scripts.flatMap(({ path, text }) => [element("p", "quiet", path), element("pre", "script", text)]),
    element("p", "", ask.reason),
    element("p", "quiet", facts.join(" · ")),
    element("div", "row",
      button("Allow once", "allow", "once"),
      button("Allow for the session", "allow", "session"),
      button("Deny", "deny", "once")));
  item.dataset.key = `${ask.workspace_id}/${ask.id}`;
  return item;
}

// Items stay in place and new ones go last, so that no button moves under a hand.
async function showAsks() {
  const asks = new Map((await call("asks")).map((ask) => [`${ask.workspace_id}/${ask.id}`, ask]));
  const list = byId("asks");
  document.title = asks.size ? `(${asks.size}) shunt` : "shunt";
  byId("no-asks").hidden = asks.size > 0;
  for (const item of [...list.children]) {
    if (asks.delete(item.dataset.key)) continue;
    // Not to the next button, which a repeated key would press.
    if (item.contains(document.activeElement)) byId("asks-title").focus();
    item.remove();
  }
  list.append(...[...asks.values()].map(askItem));
}

// ---- Lines

function outcomeCell({ refusal, exit_code: status }) {
  if (!refusal) return element("td", status ? "bad" : "good", status ? `exit ${status}` : "ok");
  const word = { pending: "asked", deny: "denied", failed: "error" }[refusal.kind];
  return element("td", refusal.kind === "pending" ? "wait" : "bad", word);
}

function duration(seconds) {
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  return seconds < 1 ? `${Math.round(seconds * 1e3)} ms` : `${seconds.toFixed(1)} s`;
}

const isLine = ({ event = "line" }) => event === "line";

function lineRow(record) {
  const { line, refusal } = record;
  const text = element("td", "wide", element("code", "", line.slice(0, LONGEST_LINE)));
  if (line.length > LONGEST_LINE) text.append(element("div", "quiet", `and ${line.length - LONGEST_LINE} more characters`));
  if (refusal) text.append(element("div", "quiet", refusal.reason));
  return element(
    "tr", "",
    element("td", "quiet", new Date(record.time).toLocaleTimeString([], { hour12: false })),
    element("td", "", agentOf(record)),
    text,
    element("td", "", [...new Set(Object.values(record.runtimes))].join(", ") || "workspace"),
    outcomeCell(record),
    element("td", "quiet number", duration(record.duration)));
}

async function showLines() {
  const after = state.next;
  const page = await callWorkspace(after === null ? "audit" : `audit?after=${after}`);
  if (!page || after !== state.next) return;
  // A feed that has fallen behind goes on from the latest lines.
  state.next = page.more ? null : page.next;
  if (page.more) return;
  const rows = byId("lines");
  if (after === null) rows.replaceChildren();
  rows.prepend(...page.records.filter(isLine).slice(-MOST_LINES).reverse().map(lineRow));
  while (rows.children.length > MOST_LINES) rows.lastChild.remove();
  byId("no-lines").hidden = rows.children.length > 0;
  if (page.records.some((record) => record.files_changed?.length)) await showChanges();
}

// ---- Explaining

async function showSessions() {
  const sessions = (await callWorkspace("sessions")) ?? [];
  const label = (session) => agentOf(session) + (session.profile ? ` (${session.profile})` : "");
  setOptions(byId("session"), [["", "default"], ...sessions.map((one) => [one.session_id, label(one)])]);
}

async function explain() {
  const session = byId("session").value;
  const answer = await callWorkspace(session ? `explain?session_id=${session}` : "explain", { command: byId("line").value });
  if (!answer) return;
  const tone = { allow: "good", ask: "wait" }[answer.outcome] ?? "bad";
  const placement = ({ command, runtime, why }) =>
    element("p", "", element("code", "", command), runtime ? ` on ${runtime} ` : " ", element("span", "quiet", why));
  byId("explanation").replaceChildren(
    element("p", "", element("strong", tone, answer.outcome), answer.reason ? `: ${answer.reason}` : ""),
    ...answer.commands.map(placement));
}

// ---- Changes

function diffLine(line) {
  if (/^(--- |\+\+\+ |@@|diff )/.test(line)) return element("span", "quiet", line);
  return element("span", { "+": "good", "-": "bad" }[line[0]], line);
}

async function showChanges() {
  const answer = await callWorkspace("changes");
  if (!answer) return;
  const item = ({ kind, path, conflicts, runs_on_host: runs, notes = [] }) =>
    element("li", "", element("span", "quiet", `${kind} `), element("code", "", path),
      element("span", "bad", runs ? " git may run this on the host" : "", conflicts ? " also changed on the host" : ""),
      ...notes.map((note) => element("div", "quiet", note)));
  byId("changes").replaceChildren(...answer.changes.slice(0, MOST_LINES).map(item));
  const rest = answer.changes.length - MOST_LINES;
  if (rest > 0) byId("changes").append(element("li", "wait", `and ${rest} more`));
  if (answer.ignored_count) byId("changes").append(element("li", "quiet", `and ${answer.ignored_count} that git ignores`));
  else if (!answer.changes.length) byId("changes").append(element("li", "quiet", "Nothing has changed."));

  const lines = answer.diff.split("\n").slice(0, -1);
  byId("diff").hidden = !lines.length;
  byId("diff").replaceChildren(...lines.slice(0, MOST_DIFF_LINES).map(diffLine));
  const cut = lines.length - MOST_DIFF_LINES;
  if (cut > 0) byId("diff").prepend(element("span", "wait", `The last ${cut} lines are not shown.`));
}

// ---- The page

async function refresh() {
  if (!state.token) return;
  const workspaces = await call("workspaces");
  setOptions(byId("workspace"), workspaces.map(({ id }) => [id, id]));
  if (byId("workspace").value !== state.workspace) {
    Object.assign(state, { workspace: byId("workspace").value, next: null });
    for (const id of ["lines", "explanation", "changes", "diff"]) byId(id).replaceChildren();
    await Promise.all([showSessions(), showChanges()]);
  }
  await Promise.all([showAsks(), showLines()]);
}

function useToken(token) {
  Object.assign(state, { token, workspace: "" });
  if (token) sessionStorage.setItem("token", token);
  else sessionStorage.removeItem("token");
  for (const part of document.querySelectorAll(".signed-in")) part.hidden = !token;
  byId("sign-in").hidden = Boolean(token);
  byId("token").value = "";
  byId(token ? "asks-title" : "token").focus();
}

function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    reporting(action);
  };
}

async function poll() {
  await reporting(refresh, "poll");
  setTimeout(poll, POLL_MS);
}

onSubmit("explain", explain);
onSubmit("sign-in", () => {
  useToken(byId("token").value.trim());
  return refresh();
});
byId("sign-out").onclick = () => useToken(null);
byId("workspace").onchange = () => reporting(refresh);
byId("line").onfocus = () => reporting(showSessions);
byId("session").onfocus = () => reporting(showSessions);
byId("reload-changes").onclick = () => reporting(showChanges);

// A fragment never reaches the server, and is taken out of the address at once.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
history.replaceState(null, "", location.pathname);
useToken(given ?? state.token);
poll();
