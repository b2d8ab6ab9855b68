// Reviewing the overlays' changes. Every diff and every action rests on one review, so the server
// refuses whatever the agent has changed since.
import { causeOf } from "./api.js";
import { diffView } from "./diff.js";
import {
  action,
  button,
  choice,
  code,
  confirm,
  element,
  holdStill,
  labelled,
  say,
  setEnabled,
  statusLine,
} from "./dom.js";
import { Panel, SteadyList } from "./panel.js";
import { count, nameOnOneLine } from "./words.js";

const ROWS_AT_ONCE = 500;
const PATIENCE_MS = 60_000;
const RESOLUTIONS = [
  ["", "Apply nothing"],
  ["merge", "Merge the edits, where they are on different lines"],
  ["force", "Overwrite the host's version"],
];

// One character for each byte, since a name need not be UTF-8.
const bytesOf = (change) =>
  change.path_base64
    ? atob(change.path_base64)
    : String.fromCharCode(...new TextEncoder().encode(change.path));
const isWithin = (change, top) => `${bytesOf(change)}/`.startsWith(`${bytesOf(top)}/`);
const queryFor = ({ path, path_base64 }) => (path_base64 ? { path_base64 } : { path });

function bodyFor(changes) {
  const list = (items) => (items?.length ? items : undefined);
  const named = changes?.map(queryFor);
  return {
    paths: list(named?.flatMap((one) => one.path ?? [])),
    paths_base64: list(named?.flatMap((one) => one.path_base64 ?? [])),
  };
}

class Row {
  constructor(review, change) {
    Object.assign(this, { review, change, shownDiff: null, tickedAt: null, isStale: false });
    const { path, is_directory: isDirectory } = change;
    this.box = element("input", { type: "checkbox", "aria-label": `Select ${path}` });
    this.box.onchange = () => (this.tickedAt = this.box.checked ? review.id : null);
    this.kind = element("span.kind");
    this.status = statusLine();
    this.notes = element("div.notes");
    this.body = element("div");
    this.toggle = button("Diff", () => (this.isOpen && !this.isStale ? this.close() : this.open()));
    this.toggle.ariaExpanded = "false";
    this.toggle.hidden = isDirectory;
    this.actions = [
      action("Apply", () => review.act("apply", [this.change])),
      action("Discard", () => review.act("discard", [this.change])),
    ];
    for (const one of [this.toggle, ...this.actions]) one.ariaLabel = `${one.textContent} ${path}`;
    const shownPath = code(nameOnOneLine(path) + (isDirectory ? "/" : ""));
    const name = element("label.name", this.box, this.kind, shownPath);
    const head = element("div.head", name, element("div.buttons", this.toggle, this.actions));
    this.root = element("li", head, this.status, this.notes, this.body);
    this.showNotes();
  }

  get isOpen() {
    return this.toggle.ariaExpanded === "true";
  }

  showNotes() {
    this.shownNotes = (this.change.notes ?? []).join("\n");
    this.notes.replaceChildren(this.shownNotes ? element("pre", this.shownNotes) : "");
  }

  update(change) {
    this.change = change;
    this.root.classList.remove("gone");
    this.box.disabled = false;
    this.kind.textContent = change.kind;
    // New commits would push the rows below down.
    if ((change.notes ?? []).join("\n") !== this.shownNotes) this.isStale = true;
    const warnings = [
      this.isStale && "It has changed since it was shown. Press Refresh.",
      change.conflicts && "Conflict: the host has changed it too.",
      change.runs_on_host && "git may run this on the host.",
    ];
    say(this.status, warnings.filter(Boolean).join(" "), "bad");
    for (const one of this.actions) setEnabled(one, !this.isStale);
  }

  retire() {
    this.root.classList.add("gone");
    Object.assign(this.box, { checked: false, disabled: true });
    say(this.status, this.outcome ?? "It is no longer changed.", this.outcome ? "good" : "quiet");
    Object.assign(this, { outcome: null, tickedAt: null });
    if (!this.isOpen) this.shownDiff = null;
    for (const one of this.actions) setEnabled(one, false);
  }

  close() {
    this.toggle.ariaExpanded = "false";
    this.show();
  }

  show(...children) {
    this.body.replaceChildren(...children);
    holdStill(this.review.panel.root);
  }

  async open() {
    this.toggle.ariaExpanded = "true";
    this.shownDiff = null;
    this.show(element("p.quiet", "Loading…"));
    try {
      const { id } = this.review;
      const diff = await this.review.diffOf(this.change, id);
      if (!this.isOpen) return;
      this.shownDiff = diff;
      this.isStale = false;
      this.tickedAt &&= id;
      const note = "This compares with the host's version. A merge would keep the host's edits.";
      this.show(...(this.change.conflicts ? [element("p.quiet", note)] : []), diffView(diff));
      if (this.isLive) this.update(this.change);
      // A newer review may have come meanwhile, and has not been compared with this.
      if (id !== this.review.id) await this.compareWith(this.review.id);
    } catch (error) {
      if (this.isOpen)
        this.show(element("p", { "data-tone": "bad" }, `Cannot load the diff: ${causeOf(error)}`));
      this.review.reload();
    }
  }

  // What was read or ticked stays what was meant, also once its diff is closed.
  async compareWith(id) {
    if (this.isStale) return;
    if (this.shownDiff !== null) {
      const diff = await this.review.diffOf(this.change, id).catch(() => null);
      this.isStale = this.shownDiff !== null && diff !== this.shownDiff;
    } else if (this.tickedAt !== null) {
      const diff = await this.review.diffOf(this.change, this.tickedAt, false).catch(() => null);
      this.isStale = diff === null;
    }
    if (this.isLive) this.update(this.change);
  }
}

class Review {
  constructor(context) {
    this.panel = new Panel(context, "Changes");
    Object.assign(this, { id: null, changes: [], ignored: 0, most: ROWS_AT_ONCE });
    this.list = new SteadyList(element("ul.rows.changes"), (change) => new Row(this, change));
    const chosen = () => this.list.live().flatMap((row) => (row.box.checked ? [row.change] : []));
    this.forAll = [
      action("Apply all", () => this.act("apply")),
      action("Discard all", () => this.act("discard")),
    ];
    this.forChosen = [
      action("Apply selected", () => this.act("apply", chosen())),
      action("Discard selected", () => this.act("discard", chosen())),
    ];
    this.showButtons = () => {
      for (const one of this.forAll) setEnabled(one, this.changes.length > 0);
      for (const one of this.forChosen) setEnabled(one, chosen().length > 0);
    };
    this.list.root.onchange = this.showButtons;
    this.more = button("Show more", () => {
      this.most += ROWS_AT_ONCE;
      this.showRows();
    });
    // What is on the page may be out of date already, so it is the next load that counts.
    const refresh = button("Refresh", () => {
      this.wantsRefresh = true;
      this.reload();
    });
    this.panel.root.append(
      element("div.buttons", this.forAll, this.forChosen, refresh),
      this.list.root,
      this.more,
    );
    this.showRows();
    this.reload = this.panel.follow(() => this.load());
  }

  async diffOf(change, review, diff = true) {
    const { context } = this.panel;
    const query = { ...queryFor(change), review, diff };
    return (await context.api.get(this.panel.path("changes"), query, PATIENCE_MS)).diff;
  }

  async load() {
    const { context } = this.panel;
    const { wantsRefresh } = this;
    this.wantsRefresh = false;
    const now = await context.api.get(this.panel.path("changes"), { diff: false }, PATIENCE_MS);
    // The new id stands for a diff on the page only if it gives the same one.
    if (now.review !== this.id)
      await Promise.all(this.list.live().map((row) => row.compareWith(now.review)));
    Object.assign(this, { id: now.review, changes: now.changes, ignored: now.ignored_count });
    this.showRows();
    if (wantsRefresh) this.refresh();
    const conflicts = now.changes.filter((change) => change.conflicts).length;
    const parts = [
      now.changes.length > 0 && count(now.changes.length, "change"),
      conflicts > 0 && count(conflicts, "conflict"),
    ];
    const rest =
      this.ignored > 0 ? ` Left out: ${count(this.ignored, "file")} that git ignores.` : "";
    return `${parts.filter(Boolean).join(", ") || "Nothing has changed"}.${rest}`;
  }

  showRows() {
    const { rows } = this.list;
    let room = this.most - rows.size;
    const shown = this.changes.filter((change) => rows.has(bytesOf(change)) || room-- > 0);
    this.list.show(new Map(shown.map((change) => [bytesOf(change), change])));
    this.more.hidden = shown.length === this.changes.length;
    this.more.textContent = `Show more, of ${count(this.changes.length - shown.length, "other")}`;
    this.showButtons();
  }

  refresh() {
    this.list.clearRetired();
    for (const row of this.list.live().filter((one) => one.isStale)) {
      Object.assign(row, { isStale: false, shownDiff: null, tickedAt: null });
      row.box.checked = false;
      row.showNotes();
      if (row.isOpen) row.open();
    }
    holdStill(this.panel.root);
    this.showRows();
  }

  // With none chosen, on all.
  async act(verb, chosen) {
    const { workspace, announce } = this.panel.context;
    const review = this.id;
    const isMeant = (change) => !chosen || chosen.some((top) => isWithin(change, top));
    const changes = this.changes.filter(isMeant);
    const rows = this.list.live().filter((row) => isMeant(row.change));
    const stale = rows.find((row) => row.isStale);
    if (stale)
      return announce(
        `${stale.change.path} in ${workspace} has changed since it was shown. Press Refresh.`,
        "bad",
      );

    const applies = verb === "apply";
    const what = count(changes.length, "change");
    const flags = (change) =>
      (change.conflicts ? " (conflict)" : "") + (change.runs_on_host ? " (git may run it)" : "");
    const answer = await confirm(
      `${applies ? "Apply" : "Discard"} ${what} in ${workspace}?`,
      applies ? "Apply" : "Discard",
      element(
        "p",
        applies
          ? "This writes to the host's files."
          : "The agent's work is lost, with any files there that git ignores.",
      ),
      element(
        "pre.listing",
        { tabindex: 0 },
        changes.map((one) => `${one.kind} ${nameOnOneLine(one.path)}${flags(one)}`).join("\n"),
      ),
      applies &&
        changes.some((one) => one.conflicts) &&
        labelled("With a conflict", choice("conflict", RESOLUTIONS)),
    );
    if (!answer) return;
    const outcome = applies ? "Applied" : "Discarded";
    for (const row of rows) row.outcome = `${outcome} in ${workspace}.`;
    const error = await this.panel.change("POST", `changes/${verb}`, {
      body: { ...bodyFor(chosen), review, ...(answer.conflict && { [answer.conflict]: true }) },
      done: `${outcome} ${what}`,
      failed: `Cannot ${verb}`,
    });
    this.reload();
    if (!error) return;
    for (const row of rows) row.outcome = null;
    await confirm(
      `Cannot ${verb} in ${workspace}`,
      null,
      element("pre.listing", { tabindex: 0 }, causeOf(error)),
    );
  }
}

export function showChanges(context) {
  const review = new Review(context);
  // A program that is still running, or the host, changes files with no record.
  const timer = setInterval(() => document.hidden || review.reload(), 5000);
  context.api.signal.addEventListener("abort", () => clearInterval(timer));
  return review.panel.root;
}
