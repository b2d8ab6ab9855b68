// What every view is made of. Text only ever enters the page through element(), as text.

const STILL_MS = 600;

// A character that is invisible, or that reorders others, could disguise what is being approved.
export function visible(text) {
  const spell = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  return text.replace(/(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, spell);
}

// `name` is a tag with its classes, as in "p.quiet". A plain object among the children holds
// attributes, and a child that is null, false or empty is left out.
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const child of children.flat()) {
    if (child instanceof Node) made.append(child);
    else if (child?.constructor === Object) setAttributes(made, child);
    else if (child || child === 0) made.append(visible(String(child)));
  }
  return made;
}

function setAttributes(target, attributes) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") target[key] = value;
    else if (value || value === "" || value === 0) target.setAttribute(key, value);
  }
}

export function say(target, text, tone = "quiet") {
  target.textContent = target.title = visible(text);
  target.dataset.tone = tone;
}

// It keeps its height whatever it says, so that nothing below it moves.
export const statusLine = () => element("p.status", { role: "status" });

export const link = (href, ...children) => element("a", { href }, ...children);
export const button = (text, onclick) => element("button", { type: "button", onclick }, text);
export const labelled = (text, control) => element("label", element("span", text), control);
export const code = (text) => element("code", text);
export const block = (text) => element("pre", text);

export function choice(name, options, chosen) {
  const made = element(
    "select",
    { name },
    options.map(([value, text]) => element("option", { value }, text)),
  );
  made.value = chosen ?? "";
  return made;
}

// Unlike `disabled`, this leaves the focus where it is, and so never passes it to another button.
export function setEnabled(control, isEnabled) {
  control.dataset.off = isEnabled ? "" : "off";
  showState(control);
}

function showState(control) {
  control.ariaDisabled = String(Boolean(control.dataset.off || control.dataset.held));
}

// A button that does what cannot be undone. It takes no second click of a double click.
export function action(text, act) {
  const made = button(text, (event) => event.detail > 1 || made.ariaDisabled === "true" || act());
  made.classList.add("action");
  return made;
}

// For buttons that have just appeared or moved: a click that comes now was meant for something else.
export function holdStill(container) {
  const buttons = [...container.querySelectorAll("button.action")];
  const change = (step) => {
    for (const one of buttons) {
      one.dataset.held = Number(one.dataset.held ?? 0) + step || "";
      showState(one);
    }
  };
  change(1);
  setTimeout(change, STILL_MS, -1);
}

// Whether a person may be about to click in it.
export const isInUse = (container) => container.matches(":hover, :focus-within");

// Resolves to the values of its controls, or to null if it is dismissed. With no `verb`, it
// only informs.
export function confirm(title, verb, ...children) {
  const form = element(
    "form",
    { method: "dialog" },
    element("h2", { id: "question" }, title),
    ...children,
  );
  const dialog = element("dialog", { "aria-labelledby": "question" }, form);
  const dismiss = button("Go back", () => dialog.close());
  form.onsubmit = (event) => event.preventDefault();
  form.append(
    element("div.buttons", dismiss, verb && action(verb, () => dialog.close("confirmed"))),
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  dismiss.focus();
  holdStill(dialog);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : null);
      dialog.remove();
      holdStill(document);
    };
  });
}

export function facts(pairs) {
  const given = pairs.filter(([, value]) => value);
  return element(
    "dl",
    given.map(([name, value]) => element("div", element("dt", name), element("dd", value))),
  );
}
