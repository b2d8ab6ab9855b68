// What the views of a workspace have in common.
import { causeOf, keepLoading } from "./api.js";
import { button, element, holdStill, say, setEnabled, statusLine } from "./dom.js";

// A heading that names the workspace, and a line for how its data stands.
export class Panel {
  constructor(context, title) {
    this.context = context;
    this.status = statusLine();
    const where = context.workspace ? element("span.quiet", ` in ${context.workspace}`) : null;
    this.root = element("section", element("h1", { tabindex: -1 }, title, where), this.status);
  }

  path(rest) {
    return `workspaces/${this.context.workspace}/${rest}`;
  }

  // `load` returns what to say of the data. Nothing but a success can call it empty.
  loader(load, status = this.status) {
    let summary = "";
    say(status, "Loading…");
    return keepLoading(
      this.context.api,
      async () => (summary = (await load()) ?? ""),
      (cause) => (cause ? say(status, `Cannot load this: ${cause}`, "bad") : say(status, summary)),
    );
  }

  // Loads now, and whenever the workspace changes.
  follow(load, status) {
    const reload = this.loader(load, status);
    this.context.onChange(reload);
    reload();
    return reload;
  }

  // Sends a change, and says how it went. Resolves to the error, if there is one.
  async change(method, rest, { done, failed, ...request }) {
    const { api, announce, workspace } = this.context;
    const onSlow = () => announce(`Still waiting for the server, in ${workspace}.`, "wait");
    try {
      await api.change(method, this.path(rest), { ...request, onSlow });
      announce(`${done} in ${workspace}.`, "good");
      return null;
    } catch (error) {
      announce(`${failed} in ${workspace}: ${causeOf(error)}`, "bad");
      return error;
    }
  }
}

// A list in which nothing moves: an item stays where it is, also once it is gone, and new ones go
// last. `make` returns { root, update(item), retire() }.
export class SteadyList {
  constructor(root, make) {
    Object.assign(this, { root, make, rows: new Map() });
  }

  show(itemsByKey) {
    for (const [key, row] of this.rows) {
      if (row.isLive && !itemsByKey.has(key)) row.retire();
      row.isLive = itemsByKey.has(key);
    }
    for (const [key, item] of itemsByKey) {
      if (!this.rows.has(key)) {
        const row = Object.assign(this.make(item), { isLive: true });
        this.rows.set(key, row);
        this.root.append(row.root);
        holdStill(row.root);
      }
      this.rows.get(key).update?.(item);
    }
  }

  live() {
    return [...this.rows.values()].filter((row) => row.isLive);
  }

  clearRetired() {
    if (this.live().length === this.rows.size) return;
    for (const [key, row] of this.rows) {
      if (!row.isLive && this.rows.delete(key)) row.root.remove();
    }
    holdStill(this.root);
  }
}

// A list of the server's, a page at a time. Returns the function that loads it again.
export function showPages(panel, path, { keyOf, make, describe }) {
  const PAGE = 200;
  const list = new SteadyList(element("ul.rows"), make);
  let limit = PAGE;
  const more = button("Show more", () => {
    limit += PAGE;
    reload();
  });
  more.hidden = true;
  const reload = panel.follow(async () => {
    const { items, after } = await panel.context.api.page(path, { limit });
    list.show(new Map(items.map((item) => [keyOf(item), item])));
    more.hidden = after === null;
    return after === null ? describe(items.length) : `These are the first ${items.length}.`;
  });
  panel.root.append(list.root, more);
  return reload;
}

// For a row of a SteadyList that has nothing to say about being gone.
export function plainRow(root) {
  const mark = (isGone) => {
    root.classList.toggle("gone", isGone);
    for (const one of root.querySelectorAll("button.action")) setEnabled(one, !isGone);
  };
  return { root, update: () => mark(false), retire: () => mark(true) };
}
