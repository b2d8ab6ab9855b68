// Showing a unified diff.
import { button, element } from "./dom.js";
import { count } from "./words.js";

const LINES_AT_ONCE = 2000;
const KINDS = { "+": "added", "-": "removed", " ": "same" };

// Only a hunk's own counts tell a removed "-- comment" from a header.
function parse(text) {
  const lines = [];
  let [before, after, beforeLeft, afterLeft] = [0, 0, 0, 0];
  for (const line of text.split("\n").slice(0, -1)) {
    const kind = beforeLeft + afterLeft > 0 ? KINDS[line[0]] : undefined;
    const hunk = !kind && line.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/);
    if (hunk) [before, beforeLeft, after, afterLeft] = hunk.slice(1).map((n) => Number(n ?? 1));
    if (!kind) {
      if (!/^(diff --git|--- |\+\+\+ |index )/.test(line)) lines.push({ kind: "note", text: line });
      continue;
    }
    const parsed = { kind, text: line.replace(/\r$/, ""), isCrlf: line.endsWith("\r") };
    if (kind !== "added") [parsed.before, beforeLeft] = [before++, beforeLeft - 1];
    if (kind !== "removed") [parsed.after, afterLeft] = [after++, afterLeft - 1];
    lines.push(parsed);
  }
  return lines;
}

export function diffView(text) {
  const lines = parse(text);
  if (!lines.length) return element("p.quiet", "There is no text to show.");
  // The last line of a file may have no ending at all.
  const ended = lines.filter(
    ({ kind }, at) => kind !== "note" && !lines[at + 1]?.text.startsWith("\\"),
  );
  const isAllCrlf = ended.length > 0 && ended.every((line) => line.isCrlf);
  const row = ({ kind, text, before, after, isCrlf }) =>
    element(
      `div.${kind}`,
      element("span.number", { "data-number": before ?? "" }),
      element("span.number", { "data-number": after ?? "" }),
      element("code", text, isCrlf && !isAllCrlf && element("span.badge", "CRLF")),
    );
  const body = element("div.diff", isAllCrlf && row({ kind: "note", text: "Lines end in CRLF." }));
  let shown = 0;
  const showMore = (most) => {
    for (const line of lines.slice(shown, shown + most)) body.append(row(line));
    shown += most;
    rest.hidden = shown >= lines.length;
    rest.firstChild.textContent = `${count(lines.length - shown, "more line")}:`;
  };
  const rest = element(
    "div.buttons",
    element("span"),
    button("Show more", () => showMore(LINES_AT_ONCE)),
    button("Show all", () => showMore(lines.length)),
  );
  showMore(LINES_AT_ONCE);
  return element("div", body, rest);
}
