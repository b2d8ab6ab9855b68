// One audit record: as a row, and in full.
import { causeOf } from "./api.js";
import { block, code, element, facts, link } from "./dom.js";
import { addressOf } from "./places.js";
import { ANSWERS, commandOf, count, durationOf, sessionLabel, timeOf } from "./words.js";

const EVERY_EVENT = "line,file,job,progress,drop,ask,answer";
const MARKS = { file: "file call", drop: "dropped", job: "job", progress: "progress" };
const TONES = { ok: "good", asked: "wait" };

function outcomeOf(row) {
  if (row.event === "answer")
    return [`${ANSWERS[row.answer]} by ${row.by}`, row.answer === "deny" ? "bad" : "good"];
  if (row.event === "ask") return ["asked", "wait"];
  if (row.event === "drop") return ["not finished", "quiet"];
  const word = row.outcome === "failed" && row.exit_code ? `exit ${row.exit_code}` : row.outcome;
  if (row.dry_run) return [`dry run: ${word}`, "quiet"];
  return [word, TONES[row.outcome] ?? "bad"];
}

export function summaryParts(row, [outcome, tone] = outcomeOf(row)) {
  const mark =
    row.event === "line" || row.event === "start" ? null : (MARKS[row.event] ?? row.event);
  const more = [
    row.runtimes.join(", "),
    row.duration !== null && durationOf(row.duration),
    row.changed > 0 && `${count(row.changed, "file")} ${row.dry_run ? "would change" : "changed"}`,
  ];
  return [
    element("span.outcome", { "data-tone": tone }, outcome),
    element(
      "span.subject",
      mark && element("span.badge", mark),
      code(row.text + (row.is_cut ? "…" : "")),
    ),
    element("span.who", row.session_id || !row.by ? sessionLabel(row) : row.by),
    element("span.when.quiet", timeOf(row.time)),
    element("span.more.quiet", [...more, row.reason].filter(Boolean).join(" · ")),
  ];
}

const refused = (refusal) =>
  refusal ? `: ${refusal.kind}, ${refusal.reason} (${refusal.policy})` : "";

function describeConnection({ method, host, port, path, address, command, refusal }) {
  const target = `${method ?? ""} ${host}${port ? `:${port}` : ""}${path ?? ""}`.trim();
  return `${target}${address ? ` at ${address}` : ""}, by ${command}${refused(refusal)}`;
}

export const describePlacement = ({ command, runtime, why, outcome, policy }) =>
  `${command}${runtime ? ` on ${runtime}` : ""}: ${outcome}, ${why}${policy ? ` (${policy})` : ""}`;

export const describeAnswer = ({ policy, kind, runtime, reason }) =>
  `${policy}: ${[kind, runtime, reason].filter(Boolean).join(", ")}`;

export function listing(title, items, describe = String) {
  const lines = (items ?? []).map((item) => describe(item).replaceAll("\n", "\\n"));
  return lines.length
    ? [element("h2", title), element("pre.listing", { tabindex: 0 }, lines.join("\n"))]
    : [];
}

function inFull(workspace, record) {
  const verdict = ({ outcome, reason }) => outcome && [outcome, reason].filter(Boolean).join(": ");
  const related = { line_id: record.line_id, event: EVERY_EVENT };
  const raw = element("details", element("summary", "The record as JSON"));
  raw.ontoggle = () =>
    raw.children.length > 1 || raw.append(block(JSON.stringify(record, null, 2)));
  return [
    record.line && element("pre.listing", { tabindex: 0 }, record.line),
    facts([
      ["Workspace", workspace],
      ["Session", record.session_id],
      ["Profile", record.profile],
      ["Directory", record.ctx?.cwd ?? record.cwd],
      ["Decision", verdict(record) ?? record.reason],
      [
        "Foreseen",
        record.foreseen && verdict(record.foreseen) !== verdict(record) && verdict(record.foreseen),
      ],
      ["Error", record.error],
    ]),
    ...listing("Policies", record.answers, describeAnswer),
    ...listing("Where each command goes", record.commands, describePlacement),
    ...listing("Ran", record.ran, ({ words, runtime }) => `${commandOf(words)} on ${runtime}`),
    ...listing(
      "Children",
      record.children,
      ({ words, refusal }) => commandOf(words) + refused(refusal),
    ),
    ...listing("Connections", record.connections, describeConnection),
    ...listing("Refusals", record.refusals, (refusal) => refused(refusal).slice(2)),
    ...listing(record.dry_run ? "Would change" : "Changed files", record.files_changed),
    record.line_id &&
      element(
        "p",
        link(addressOf(workspace, "history", related), "All records of this line and its jobs"),
      ),
    raw,
  ];
}

export function recordRow(panel, row) {
  const { api, workspace } = panel.context;
  const body = element("div.record");
  const details = element("details", element("summary.entry", summaryParts(row)), body);
  details.ontoggle = async () => {
    if (!details.open) return body.replaceChildren();
    body.replaceChildren(element("p.quiet", "Loading…"));
    const parts = await api.get(panel.path(`history/${row.place}`)).then(
      (record) => inFull(workspace, record),
      (error) => [element("p", { "data-tone": "bad" }, `Cannot load it: ${causeOf(error)}`)],
    );
    body.replaceChildren(element("div", parts));
  };
  return element("li", details);
}
