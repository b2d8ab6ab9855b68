// How the server's data is worded.

// An id starts with its time, so only its end tells sessions apart.
export const sessionTag = (id) => `#${id.slice(-8)}`;

export const sessionLabel = ({ agent_id: agent, session_id: id }) =>
  id ? [agent, sessionTag(id)].filter(Boolean).join(" ") : "the host";

export function quoted(word) {
  if (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word)) return word;
  return `'${word.replaceAll("'", "'\\''").replaceAll("\n", () => "'$'\\n''")}'`;
}

export const commandOf = (words) => words.map(quoted).join(" ");

// In the browser's time zone, always with the date.
export function timeOf(value) {
  const time = new Date(typeof value === "number" ? value * 1000 : value);
  const local = new Date(time - time.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace("T", " ");
}

export function durationOf(seconds) {
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  return seconds < 1 ? `${Math.round(seconds * 1e3)} ms` : `${seconds.toFixed(1)} s`;
}

// A line break or a space at the end would not be seen for what it is.
export const nameOnOneLine = (name) => name.replaceAll("\n", "\\n").replace(/ $/, "\\u{20}");

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const ANSWERS = {
  allow_once: "Allowed once",
  allow_session: "Allowed for the session",
  deny: "Denied",
};

// For a <select>, which cuts a long name short. So what is unique comes first.
export const sessionOptions = (sessions) =>
  sessions.map(({ session_id: id, agent_id: agent, profile }) => [
    id,
    [sessionTag(id), agent, profile && `(${profile})`].filter(Boolean).join(" "),
  ]);
