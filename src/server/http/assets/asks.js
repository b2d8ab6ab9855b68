// The asks that wait, in every workspace.
import { causeOf } from "./api.js";
import {
  action,
  block,
  button,
  element,
  facts,
  holdStill,
  link,
  say,
  setEnabled,
  statusLine,
} from "./dom.js";
import { Panel, SteadyList } from "./panel.js";
import { addressOf } from "./places.js";
import { ANSWERS, commandOf, count, sessionTag, timeOf } from "./words.js";

const FOLDED_LINES = 8;
const FOLDED_CHARACTERS = 600;

// It says how much it hides, since what is hidden is approved too.
function folding(text) {
  const start = text.slice(0, FOLDED_CHARACTERS).split("\n", FOLDED_LINES).join("\n");
  if (start.length >= text.trimEnd().length) return block(text);
  const whole = element("div", block(start));
  const rest = `Show the other ${count(text.length - start.length, "character")}`;
  const toggle = button(rest, () => {
    const opens = toggle.ariaExpanded === "false";
    toggle.ariaExpanded = String(opens);
    toggle.textContent = opens ? "Fold" : rest;
    whole.firstChild.replaceWith(block(opens ? text : start));
    if (!opens) toggle.scrollIntoView({ block: "nearest" });
    holdStill(document);
  });
  toggle.ariaExpanded = "false";
  toggle.classList.add("fold");
  whole.append(toggle);
  return whole;
}

// The answer stays in view beside a long text, but can never rise above the command.
function describe(ask, answer) {
  const command = commandOf(ask.words);
  const part = (title, text) => [element("h3", title), folding(text)];
  return [
    element("h2", ask.reason),
    facts([
      [
        "Workspace",
        link(
          addressOf(ask.workspace_id, "history", { session_id: ask.session_id }),
          ask.workspace_id,
        ),
      ],
      ["Agent", ask.agent_id],
      ["Session", sessionTag(ask.session_id)],
      ["Profile", ask.profile],
      ["Asked", ask.time && timeOf(ask.time)],
      ["Directory", ask.cwd],
      ["Path", ask.path],
    ]),
    ...part("An approval covers", command),
    element(
      "div",
      ask.line && ask.line.trim() !== command && part("The whole line", ask.line),
      ask.scripts.flatMap(({ path, text }) => part(`It would run or read ${path}`, text)),
      answer,
    ),
  ];
}

function card({ api, announce }, ask) {
  const place = `workspaces/${ask.workspace_id}`;
  const outcome = statusLine();
  let isSettled = false;
  const enable = (isEnabled) => buttons.forEach((one) => setEnabled(one, isEnabled));
  const settle = (text, tone) => {
    isSettled = true;
    enable(false);
    root.classList.add("settled");
    say(outcome, text, tone);
  };
  // Also after a failure, since the answer may have arrived all the same.
  const learnAnswer = async () => {
    settle("It is no longer waiting.");
    const page = await api
      .get(`${place}/history`, { event: "answer", session_id: ask.session_id })
      .catch(() => null);
    const given = page?.rows.find((row) => row.ask_id === ask.id);
    if (given) settle(`${ANSWERS[given.answer]} by ${given.by}, in ${ask.workspace_id}.`, "wait");
  };
  let sending = Promise.resolve();
  const send = async (text, body) => {
    enable(false);
    say(outcome, "Sending…");
    try {
      const onSlow = () => say(outcome, "Still waiting for the server.", "wait");
      await api.change("POST", `${place}/asks/${encodeURIComponent(ask.id)}`, { body, onSlow });
      settle(`${text} by you, in ${ask.workspace_id}.`, body.answer === "deny" ? "bad" : "good");
    } catch (error) {
      if (error.status === 404) return learnAnswer();
      say(outcome, `Not answered: ${causeOf(error)}`, "bad");
      announce(`An ask in ${ask.workspace_id} is not answered: ${causeOf(error)}`, "bad");
      enable(true);
    }
  };
  const buttons = [
    ["Allow once", ANSWERS.allow_once, { answer: "allow" }],
    ["Allow for the session", ANSWERS.allow_session, { answer: "allow", scope: "session" }],
    ["Deny", ANSWERS.deny, { answer: "deny" }],
  ].map(([label, text, body]) => action(label, () => (sending = send(text, body))));
  const root = element(
    "li.card",
    describe(ask, element("div.answer", element("div.buttons", buttons), outcome)),
  );
  return { root, retire: () => sending.then(() => isSettled || learnAnswer()) };
}

export function showAsks(context) {
  const panel = new Panel(context, "Waiting for approval");
  const list = new SteadyList(element("ul.cards"), (ask) => card(context, ask));
  const clear = button("Clear the answered", () => list.clearRetired());
  panel.root.append(element("div.buttons", clear), list.root);
  context.onAsks(({ asks, problem }) => {
    if (asks) list.show(new Map(asks.map((ask) => [`${ask.workspace_id}/${ask.id}`, ask])));
    if (problem) say(panel.status, `This list may be out of date: ${problem}`, "bad");
    else if (!asks) say(panel.status, "Loading…");
    else if (!asks.length) say(panel.status, "Nothing is waiting, in any workspace.");
    else say(panel.status, `${count(asks.length, "ask")}, the oldest first.`);
  });
  return panel.root;
}
