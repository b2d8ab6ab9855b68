// Workspaces, sessions and snapshots.
import { action, code, confirm, element, facts, labelled, link } from "./dom.js";
import { Panel, plainRow, showPages } from "./panel.js";
import { addressOf } from "./places.js";
import { count, sessionLabel, timeOf } from "./words.js";

function oneFieldForm(label, verb, submit) {
  const input = element("input", { autocomplete: "off", required: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return element("form.buttons", { onsubmit }, labelled(label, input), element("button", verb));
}

export function showWorkspaces(context) {
  const panel = new Panel(context, "Workspaces");
  panel.root.append(oneFieldForm("Id", "Open", (id) => (location.hash = addressOf(id, "changes"))));
  const make = ({ id, created_at: made, mounts }) => {
    const about = facts([
      ["Made", timeOf(made)],
      ["Mounts", mounts.map(({ path }) => path).join(" ")],
    ]);
    return plainRow(element("li", link(addressOf(id, "changes"), id), about));
  };
  const describe = (all) => (all ? `${count(all, "workspace")}.` : "There is no workspace.");
  showPages(panel, "workspaces", { keyOf: ({ id }) => id, make, describe });
  return panel.root;
}

export function showSessions(context) {
  const panel = new Panel(context, "Sessions");
  const make = (session) => {
    const own = { session_id: session.session_id };
    const links = ["History", "Files", "Explain"].map((view) =>
      link(addressOf(context.workspace, view.toLowerCase(), own), view),
    );
    const directory = element("p.status");
    const about = facts([
      ["Id", session.session_id],
      ["Profile", session.profile],
    ]);
    const row = plainRow(
      element(
        "li",
        element("h2", sessionLabel(session)),
        about,
        directory,
        element("div.buttons", links),
      ),
    );
    const update = ({ cwd }) => {
      row.update();
      directory.replaceChildren(cwd ? element("span", "In ", code(cwd)) : "It cannot be opened.");
    };
    return { ...row, update };
  };
  const describe = (all) => `${count(all, "session")}.`;
  showPages(panel, panel.path("sessions"), { keyOf: (one) => one.session_id, make, describe });
  return panel.root;
}

export function showSnapshots(context) {
  const { workspace, mayOperate } = context;
  const panel = new Panel(context, "Snapshots");
  const send = async (method, rest, request) => {
    await panel.change(method, rest, request);
    reload();
  };
  const take = (name) =>
    send("POST", "snapshots", {
      body: { name },
      done: `Took snapshot ${name}`,
      failed: "Cannot take it",
    });
  if (mayOperate) panel.root.append(oneFieldForm("Name", "Take a snapshot", take));
  const make = ({ name }) => {
    const path = `snapshots/${encodeURIComponent(name)}`;
    const asking = (verb, warning, method, rest) =>
      action(verb, async () => {
        if (
          !(await confirm(`${verb} snapshot ${name} in ${workspace}?`, verb, element("p", warning)))
        )
          return;
        await send(method, rest, {
          done: `${verb}d snapshot ${name}`,
          failed: `Cannot ${verb.toLowerCase()} ${name}`,
        });
      });
    const buttons = mayOperate && [
      asking(
        "Restore",
        "Running lines and jobs end, and all that was done since the snapshot is lost.",
        "POST",
        `${path}/restore`,
      ),
      asking("Delete", "It cannot be restored afterwards.", "DELETE", path),
    ];
    return plainRow(
      element("li", element("div.head", code(name), element("div.buttons", buttons))),
    );
  };
  const describe = (all) =>
    all ? `${count(all, "snapshot")}, the oldest first.` : "There is no snapshot.";
  const reload = showPages(panel, panel.path("snapshots"), {
    keyOf: ({ name }) => name,
    make,
    describe,
  });
  return panel.root;
}
