// Signing in, following the server, and showing the place that the address names.
import { Api, causeOf, keepLoading } from "./api.js";
import { showAsks } from "./asks.js";
import { showChanges } from "./changes.js";
import { button, element, labelled, link, say } from "./dom.js";
import { showAnswers, showHistory } from "./history.js";
import { showSessions, showSnapshots, showWorkspaces } from "./lists.js";
import { addressOf, currentPlace, noteAddress } from "./places.js";
import { showExplain, showFiles } from "./session_views.js";

const SERVER_VIEWS = new Map([
  ["asks", showAsks],
  ["workspaces", showWorkspaces],
]);
const WORKSPACE_VIEWS = new Map([
  ["changes", showChanges],
  ["history", showHistory],
  ["answers", showAnswers],
  ["sessions", showSessions],
  ["files", showFiles],
  ["snapshots", showSnapshots],
  ["explain", showExplain],
]);

const [main, places, account, notice] = ["main", "#places", "#account", "#notice"].map((one) =>
  document.querySelector(one),
);
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const message = (title, text) =>
  element("section", element("h1", { tabindex: -1 }, title), element("p", text));

function tab(address, text, isCurrent) {
  return element("a", { href: address, "aria-current": isCurrent && "page" }, text);
}

// All that belongs to one token. Nothing of it is left once its `api` has ended.
class SignedIn {
  constructor(api, caller) {
    Object.assign(this, { api, caller, asks: null, onAsks: null, visit: null });
    Object.assign(this, { cutOff: "", asksProblem: "", announcement: [""] });
    this.askCount = element("span.count");
    const load = async () => (this.asks = await api.get("asks"));
    this.loadAsks = keepLoading(api, load, (cause) => {
      this.asksProblem = cause;
      this.showState();
    });
    account.replaceChildren(
      element("span.quiet", caller.name ?? caller.role),
      button("Sign out", () => signOut("")),
    );
    addEventListener("hashchange", () => this.showPlace(), { signal: api.signal });
    this.showPlace();
  }

  showState() {
    if (this.api.signal.aborted) return;
    const problem = this.cutOff || this.asksProblem;
    problem
      ? say(notice, `Cut off, so this page may be out of date. ${problem}`, "alarm")
      : say(notice, ...this.announcement);
    this.askCount.textContent = problem || !this.asks ? "?" : this.asks.length;
    this.askCount.dataset.tone = this.asks?.length ? "alarm" : "quiet";
    document.title = `${this.asks?.length ? `(${this.asks.length}) ` : ""}${this.title} · shunt`;
    this.onAsks?.({ asks: this.asks, problem });
  }

  showPlace() {
    this.visit?.abort();
    this.visit = new AbortController();
    const api = this.api.until(this.visit.signal);
    const { workspace, view, query } = currentPlace();
    const listeners = [];
    const announce = (...words) => {
      this.announcement = words;
      this.showState();
    };
    const context = {
      api,
      workspace,
      query,
      announce,
      mayOperate: this.caller.role === "operator",
    };
    context.onChange = (listener) => listeners.push(listener);
    context.onAsks = (listener) => (this.onAsks = listener);
    Object.assign(this, {
      onAsks: null,
      title: [capital(view), workspace].filter(Boolean).join(" in "),
    });

    places.replaceChildren(
      tab("#/asks", ["Asks ", this.askCount], view === "asks"),
      tab("#/workspaces", "Workspaces", view === "workspaces"),
    );
    const show = (workspace ? WORKSPACE_VIEWS : SERVER_VIEWS).get(view);
    if (!show || !/^[\w-]{0,64}$/.test(workspace ?? "")) {
      this.replaceMain(message("There is no such page", link("#/asks", "Go to the asks.")));
      this.followEvents(api, null, listeners);
    } else {
      const tabs = [...WORKSPACE_VIEWS.keys()].map((one) =>
        tab(addressOf(workspace, one), capital(one), one === view),
      );
      this.replaceMain(
        workspace ? element("nav.tabs", { "aria-label": `Workspace ${workspace}` }, tabs) : "",
        show(context),
      );
      this.followEvents(api, workspace, listeners);
    }
    announce("");
  }

  replaceMain(...children) {
    main.replaceChildren(...children);
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  followEvents(api, workspace, listeners) {
    let last = {};
    const onEvent = (now) => {
      const wasCutOff = this.cutOff;
      this.cutOff = "";
      if (now.asks !== last.asks || wasCutOff) this.loadAsks();
      if (workspace && now.workspace === null) {
        if (last.workspace !== null)
          this.replaceMain(
            message(`There is no workspace ${workspace}`, [
              "It may have been deleted. ",
              link("#/workspaces", "Choose another."),
            ]),
          );
      } else if (last.workspace === null) {
        return this.showPlace();
      } else if (JSON.stringify(now.workspace) !== JSON.stringify(last.workspace) || wasCutOff) {
        for (const listener of listeners) listener();
      }
      last = now;
      if (wasCutOff) this.showState();
    };
    api.follow({ workspace_id: workspace }, onEvent, (error) => {
      this.cutOff = causeOf(error);
      this.showState();
    });
  }
}

let attempt = new AbortController();

function signOut(why) {
  attempt.abort();
  sessionStorage.removeItem("token");
  for (const part of [places, account]) part.replaceChildren();
  document.title = "shunt";
  say(notice, why, "alarm");
  const input = element("input", { type: "password", autocomplete: "off", required: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(input.value.trim());
  };
  main.replaceChildren(
    element(
      "section.sign-in",
      element("h1", "Sign in"),
      element("form.buttons", { onsubmit }, labelled("Token", input), element("button", "Sign in")),
      element(
        "p.quiet",
        "It is a reviewer's token, SHUNT_TOKEN, or what shunt serve printed as it started.",
      ),
    ),
  );
  input.focus();
}

async function signIn(token) {
  if (!/^[!-~]+$/.test(token))
    return signOut(
      "A token has only ASCII letters, digits and signs. Look for curly quotes or a space.",
    );
  attempt.abort();
  attempt = new AbortController();
  const api = new Api(
    token,
    attempt.signal,
    (why) => api.signal.aborted || signOut(`Signed out: ${why}.`),
  );
  say(notice, "Signing in…");
  try {
    const caller = await api.get("whoami");
    sessionStorage.setItem("token", token);
    new SignedIn(api, caller);
  } catch (error) {
    if (!api.signal.aborted) signOut(`Cannot sign in: ${causeOf(error)}`);
  }
}

// A fragment never reaches the server, and a token in it is taken out of the address at once.
function takeToken() {
  const [, given] = location.hash.match(/^#token=(.*)/s) ?? [];
  if (given === undefined) return null;
  noteAddress("#/asks");
  return new URLSearchParams(`token=${given.replaceAll("+", "%2B")}`).get("token");
}

addEventListener("hashchange", () => {
  const token = takeToken();
  if (token) signIn(token);
});
const token = takeToken() ?? sessionStorage.getItem("token");
token ? signIn(token) : signOut("");
