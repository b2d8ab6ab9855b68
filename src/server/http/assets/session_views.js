// Looking through one session's eyes: at its files, and at what a line would do.
import { causeOf } from "./api.js";
import { block, button, choice, code, element, labelled, link, say, statusLine } from "./dom.js";
import { Panel } from "./panel.js";
import { addressOf, noteAddress } from "./places.js";
import { describeAnswer, describePlacement, listing } from "./record.js";
import { count, nameOnOneLine, sessionOptions, timeOf } from "./words.js";

const MOST_SHOWN_BYTES = 1 << 20;

function sessionChoice(panel) {
  const { api, query } = panel.context;
  const options = (sessions) => [["", "default"], ...sessionOptions(sessions)];
  const own = query.session_id ? [{ session_id: query.session_id }] : [];
  const select = choice("session_id", options(own), query.session_id);
  const status = statusLine();
  panel.follow(async () => {
    const all = await api.get(panel.path("sessions"), { limit: 1000 });
    for (const option of [...choice("", options(all)).children]) {
      const known = [...select.children].find(({ value }) => value === option.value);
      known ? (known.textContent = option.textContent) : select.append(option);
    }
  }, status);
  return [select, element("div", labelled("As session", select), status)];
}

function breadcrumbs(path, addressFor) {
  const names = path.split("/").filter(Boolean);
  const step = (name, at) =>
    link(
      addressFor(`/${names.slice(0, at + 1).join("/")}`),
      `${name}${at < names.length - 1 ? "/" : ""}`,
    );
  return element(
    "nav.buttons.path",
    { "aria-label": "Path" },
    link(addressFor("/"), "/"),
    names.map(step),
  );
}

function directoryList(entries, path, addressFor) {
  const row = ({ name, name_base64: isRaw, kind, size, modified, is_link: isLink }) => {
    const text = code(nameOnOneLine(name) + (kind === "directory" ? "/" : ""));
    const opens = !isRaw && kind !== "other";
    const about = [
      isLink && "link",
      isRaw && "its name is not UTF-8",
      kind === "file" && count(size, "byte"),
      timeOf(modified),
    ];
    const target = opens ? link(addressFor(`${path.replace(/\/$/, "")}/${name}`), text) : text;
    return element(
      "li",
      element("div.head", target, element("span.quiet", about.filter(Boolean).join(" · "))),
    );
  };
  const list = element("ul.rows");
  for (const entry of entries) list.append(row(entry));
  return list;
}

async function fileView(content, name) {
  const save = button("Download", () => {
    const address = URL.createObjectURL(content);
    element("a", { href: address, download: name }).click();
    URL.revokeObjectURL(address);
  });
  const start = await content.slice(0, MOST_SHOWN_BYTES).text();
  const isBinary = start.includes("\0");
  const note = isBinary
    ? " It is not text."
    : content.size > MOST_SHOWN_BYTES
      ? " The first MiB is shown."
      : "";
  const view = element(
    "div",
    element("div.buttons", save),
    !isBinary && block(start.replaceAll("\r\n", "\n")),
  );
  return [view, `${count(content.size, "byte")}.${note}`];
}

// Each look leaves a record in the audit, and so it does not follow the workspace's changes.
export function showFiles(context) {
  const { api, workspace, query } = context;
  const { path = "/", session_id: session } = query;
  const panel = new Panel(context, "Files");
  const addressFor = (other, id = session) =>
    addressOf(workspace, "files", { path: other, session_id: id });
  const [select, chooser] = sessionChoice(panel);
  select.onchange = () => (location.hash = addressFor(path, select.value));
  const body = element("div");
  const reload = panel.loader(async () => {
    const response = await api.fetch(panel.path("files"), { path, session_id: session }, 60_000);
    const age = ` As of ${timeOf(Date.now() / 1000)}.`;
    if (response.headers.get("Content-Type") === "application/json") {
      const { entries } = await response.json();
      body.replaceChildren(directoryList(entries, path, addressFor));
      return (
        (entries.length ? `${count(entries.length, "name")}.` : "This directory is empty.") + age
      );
    }
    const [view, summary] = await fileView(await response.blob(), path.split("/").pop());
    body.replaceChildren(view);
    return summary + age;
  });
  panel.root.append(
    chooser,
    element("div.head", breadcrumbs(path, addressFor), button("Refresh", reload)),
    body,
  );
  reload();
  return panel.root;
}

export function showExplain(context) {
  const { api, workspace } = context;
  const panel = new Panel(context, "Explain a line");
  const [select, chooser] = sessionChoice(panel);
  const line = element("textarea", { rows: 3, spellcheck: "false", required: "" });
  const verdict = element("div.verdict", { "aria-live": "polite" });
  let question = null;
  const forget = (why = "Nothing of it will run.") => {
    question = null;
    verdict.replaceChildren();
    say(panel.status, why);
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    forget("Deciding…");
    const asked = (question = {
      query: { session_id: select.value },
      body: { command: line.value },
    });
    const onSlow = () =>
      asked === question &&
      say(panel.status, "Still waiting. The session may be running a line.", "wait");
    const answer = await api
      .change("POST", panel.path("explain"), { ...asked, onSlow })
      .catch((error) => ({ error }));
    if (asked !== question) return;
    if (answer.error)
      return say(panel.status, `Cannot explain it: ${causeOf(answer.error)}`, "bad");
    say(panel.status, "Nothing of it has run.");
    const tone = { allow: "good", ask: "wait" }[answer.outcome] ?? "bad";
    verdict.append(
      element(
        "p",
        element("strong", { "data-tone": tone }, answer.outcome),
        answer.reason && `: ${answer.reason}`,
      ),
      ...listing("Policies", answer.answers, describeAnswer),
      ...listing("Where each command goes", answer.commands, describePlacement),
    );
  };
  line.oninput = () => forget();
  select.onchange = () => {
    forget();
    noteAddress(addressOf(workspace, "explain", { session_id: select.value }));
  };
  context.onChange(
    () =>
      verdict.hasChildNodes() &&
      say(panel.status, "The workspace has changed since, so this may no longer hold.", "wait"),
  );
  forget();
  panel.root.append(
    element(
      "form",
      { onsubmit },
      chooser,
      labelled("The line", line),
      element("div.buttons", element("button", "Explain")),
    ),
    verdict,
  );
  return panel.root;
}
