// All that a workspace's audit holds, newest first, and the lines that are running.
import {
  action,
  button,
  choice,
  confirm,
  element,
  isInUse,
  labelled,
  link,
  setEnabled,
  statusLine,
} from "./dom.js";
import { Panel, SteadyList } from "./panel.js";
import { addressOf } from "./places.js";
import { recordRow, summaryParts } from "./record.js";
import { count, sessionLabel, sessionOptions } from "./words.js";

const PAGE = 100;
const MOST_LIVE_ROWS = 1000;
const OUTCOMES = [
  ["", "any"],
  ...["ok", "failed", "asked", "denied", "error"].map((one) => [one, one]),
];

function filterForm(panel) {
  const { workspace, query, api } = panel.context;
  const input = (name, type = "text") =>
    element("input", { name, type, value: query[name], step: type !== "text" && 1 });
  const own = query.session_id ? [{ session_id: query.session_id }] : [];
  const session = choice("session_id", [["", "any"], ...sessionOptions(own)], query.session_id);
  // One that has ended can still be chosen through a link or the address.
  api.get(panel.path("sessions"), { limit: 1000 }).then(
    (all) => {
      const chosen = session.value;
      const others = own.filter((one) => !all.some(({ session_id: id }) => id === one.session_id));
      session.replaceChildren(
        ...choice("", [["", "any"], ...sessionOptions([...others, ...all])]).children,
      );
      session.value = chosen;
    },
    () => session.append(element("option", { disabled: "" }, "The sessions cannot be loaded")),
  );
  const form = element(
    "form.filters",
    labelled("Text", input("text")),
    labelled("Agent", input("agent_id")),
    labelled("Session", session),
    labelled("Outcome", choice("outcome", OUTCOMES, query.outcome)),
    labelled("Runtime", input("runtime")),
    labelled("From", input("since", "datetime-local")),
    labelled("Until", input("until", "datetime-local")),
    element(
      "div.buttons",
      element("button", "Filter"),
      link(addressOf(workspace, "history"), "Show all"),
    ),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = addressOf(workspace, "history", Object.fromEntries(new FormData(form)));
  };
  const isOpen = Object.keys(query).length > 0 || matchMedia("(width > 700px)").matches;
  return element("details", { open: isOpen && "" }, element("summary", "Filters"), form);
}

function runningLines(panel) {
  const { api, workspace } = panel.context;
  const list = new SteadyList(element("ul.rows"), (row) => {
    const cancel = action("Cancel", async () => {
      const line = element("pre.listing", { tabindex: 0 }, row.text);
      if (
        !(await confirm(
          `Cancel this line of ${sessionLabel(row)} in ${workspace}?`,
          "Cancel the line",
          line,
        ))
      )
        return;
      const query = { session_id: row.session_id, line_id: row.line_id };
      await panel.change("POST", "cancel", {
        query,
        done: "Cancelled a line",
        failed: "Cannot cancel the line",
      });
    });
    const parts = summaryParts(row, ["running", "wait"]);
    const retire = () => {
      setEnabled(cancel, false);
      Object.assign(parts[0], { textContent: "ended" }).dataset.tone = "quiet";
    };
    return { root: element("li.running", element("div.entry", parts), cancel), retire };
  });
  const status = statusLine();
  const box = element(
    "div.running-lines",
    { tabindex: 0, role: "group", "aria-label": "Running lines" },
    status,
    list.root,
  );
  box.onpointerleave = () => isInUse(box) || list.clearRetired();
  panel.follow(async () => {
    const rows = await api.get(panel.path("running"));
    list.show(new Map(rows.map((row) => [row.line_id + row.time, row])));
    if (!isInUse(box) && !document.querySelector("dialog")) list.clearRetired();
    return rows.length ? `${count(rows.length, "line")} running.` : "No line is running.";
  }, status);
  return box;
}

// The records between two places of the log. It grows at both ends.
class Feed {
  constructor(panel, filter, nothing) {
    Object.assign(this, { panel, filter, nothing, list: element("ul.rows.history") });
    Object.assign(this, {
      newest: null,
      oldest: null,
      waiting: [],
      hasGap: false,
      wantsOlder: false,
    });
    this.newer = button("", () => this.showNewer());
    this.newer.classList.add("newer");
    this.older = button("Show older", () => {
      this.wantsOlder = true;
      this.reload();
    });
    this.older.hidden = true;
    this.end = element("p.quiet");
    this.list.onpointerleave = () => this.offerNewer();
    panel.root.append(element("div.buttons", this.newer), this.list, this.older, this.end);
    this.offerNewer();
    this.reload = panel.follow(() => this.load());
  }

  page(range) {
    return this.panel.context.api.get(this.panel.path("history"), {
      ...this.filter,
      ...range,
      limit: PAGE,
    });
  }

  async load() {
    if (this.newest === null || this.wantsOlder) await this.loadOlder();
    const page = await this.page({ after: this.newest });
    // The log may have been truncated.
    this.hasGap ||=
      page.next !== null || page.end < this.newest || this.waiting.length > MOST_LIVE_ROWS;
    this.newest = page.end;
    if (!this.hasGap) this.waiting.unshift(...page.rows);
    this.offerNewer();
    const shown = this.list.children.length;
    if (this.newest === null) return "Loading…";
    return shown + this.waiting.length > 0 || this.hasGap ? "The newest first." : this.nothing;
  }

  // The server gives up a search after a second, and says where it has got to.
  async loadOlder() {
    const isFirst = this.newest === null;
    const rows = [];
    let page = { next: isFirst ? null : this.oldest };
    let end = null;
    do {
      page = await this.page({ before: page.next });
      end ??= page.end;
      rows.push(...page.rows);
    } while (!rows.length && page.next !== null);
    const made = rows.map((row) => recordRow(this.panel, row));
    if (isFirst) [this.newest, this.waiting, this.hasGap] = [end, [], false];
    isFirst ? this.list.replaceChildren(...made) : this.list.append(...made);
    if (document.activeElement === this.older)
      made[0]?.querySelector("summary").focus({ preventScroll: true });
    [this.oldest, this.wantsOlder, this.older.hidden] = [page.next, false, page.next === null];
    const start =
      page.start > 0 ? "The server no longer has older records." : "There is nothing older.";
    this.end.textContent =
      page.next === null && (page.start > 0 || this.list.children.length) ? start : "";
  }

  offerNewer() {
    const isRead = isInUse(this.list) || this.list.querySelector("details[open]") || scrollY > 0;
    if (!isRead || !this.list.children.length) this.showNewer();
    this.showButton();
  }

  showButton() {
    const many = this.hasGap ? "the newer records" : count(this.waiting.length, "newer record");
    const hasAny = this.hasGap || this.waiting.length > 0;
    this.newer.textContent = hasAny ? `Show ${many}` : "Up to date";
    setEnabled(this.newer, hasAny);
  }

  showNewer() {
    if (!this.hasGap && !this.waiting.length) return;
    if (this.hasGap || this.list.children.length > MOST_LIVE_ROWS) {
      this.newest = null;
      this.reload();
    } else {
      this.list.prepend(...this.waiting.splice(0).map((row) => recordRow(this.panel, row)));
    }
    this.showButton();
  }
}

function filterOf({ since, until, ...query }) {
  const seconds = (time) => (time ? Math.max(Math.floor(new Date(time) / 1000), 0) : null);
  return { ...query, since: seconds(since), until: seconds(until) };
}

export function showHistory(context) {
  const panel = new Panel(context, "History");
  panel.root.append(runningLines(panel), filterForm(panel));
  const isFiltered = Object.keys(context.query).length > 0;
  new Feed(
    panel,
    filterOf(context.query),
    isFiltered ? "No record matches." : "No line has run yet.",
  );
  return panel.root;
}

export function showAnswers(context) {
  const panel = new Panel(context, "Past answers");
  new Feed(panel, { event: "answer" }, "No ask has been answered.");
  return panel.root;
}
