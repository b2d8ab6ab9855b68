// Talking to the server.
import { queryOf } from "./places.js";

const PATIENCE_MS = 10_000;
const SILENCE_MS = 6000;
const RETRY_MS = 1000;

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function refusalOf(response) {
  const detail = await response.json().then(
    (body) => body?.detail,
    () => null,
  );
  const fallback = `A proxy or another program has answered with status ${response.status}.`;
  return new Refused(response.status, typeof detail === "string" ? detail : fallback);
}

// In words for the page.
export function causeOf(error) {
  if (error.name === "TimeoutError") return "The server has not answered in time.";
  if (error instanceof SyntaxError) return "The answer is not shunt's.";
  return error instanceof TypeError ? "The server cannot be reached." : error.message;
}

// One token's requests, until `signal` ends them.
export class Api {
  constructor(token, signal, onRejected) {
    Object.assign(this, { token, signal, onRejected });
  }

  until(signal) {
    return new Api(this.token, AbortSignal.any([this.signal, signal]), this.onRejected);
  }

  async send(method, path, { query = {}, body, signal }) {
    const response = await fetch(`v1/${path}${queryOf(query)}`, {
      method,
      headers: { Authorization: `Bearer ${this.token}` },
      body: body && JSON.stringify(body),
      signal,
    });
    if (response.ok) return response;
    const refusal = await refusalOf(response);
    if (refusal.status === 401) this.onRejected(refusal.message);
    throw refusal;
  }

  fetch(path, query, patience = PATIENCE_MS) {
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(patience)]);
    return this.send("GET", path, { query, signal });
  }

  async get(path, query, patience) {
    return (await this.fetch(path, query, patience)).json();
  }

  // `after` is null on the last page.
  async page(path, query) {
    const response = await this.fetch(path, query);
    const next = response.headers.get("Link")?.match(/\?(.*)>/)[1];
    return { items: await response.json(), after: new URLSearchParams(next).get("after") };
  }

  // Leaving the view does not stop it, and nor does slowness: `onSlow` hears of that.
  async change(method, path, { query, body = {}, onSlow }) {
    const timer = setTimeout(onSlow, SILENCE_MS);
    try {
      return await (await this.send(method, path, { query, body })).json();
    } finally {
      clearTimeout(timer);
    }
  }

  // Follows the server's events for good. `onProblem` gets each failure to do so.
  async follow(query, onEvent, onProblem) {
    while (!this.signal.aborted) {
      try {
        await this.#listen(query, onEvent);
      } catch (error) {
        if (!this.signal.aborted) onProblem(error);
      }
      await pause(RETRY_MS);
    }
  }

  async #listen(query, onEvent) {
    const end = new AbortController();
    const giveUp = () => end.abort(new DOMException("", "TimeoutError"));
    let watchdog = setTimeout(giveUp, SILENCE_MS);
    try {
      const signal = AbortSignal.any([this.signal, end.signal]);
      const response = await this.send("GET", "events", { query, signal });
      if (response.headers.get("Content-Type") !== "text/event-stream") throw new SyntaxError();
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let text = "", next; !(next = await reader.read()).done;) {
        clearTimeout(watchdog);
        watchdog = setTimeout(giveUp, SILENCE_MS);
        const events = (text + next.value).split("\n\n");
        text = events.pop();
        if (events.length) onEvent(JSON.parse(events.at(-1).replace(/^data: /, "")));
        // A browser has only six connections to a server, for all of its tabs.
        if (events.length && document.hidden) return;
      }
    } catch (error) {
      throw end.signal.reason ?? error;
    } finally {
      clearTimeout(watchdog);
      end.abort();
    }
  }
}

// Returns a function that asks for `load` to run. Runs never overlap, the last request is always
// served, and a failure is tried again. `report` gets the failure's cause, or "" after a success.
export function keepLoading(api, load, report) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted && !api.signal.aborted) {
      isWanted = false;
      const start = performance.now();
      try {
        await load();
        report("");
        // A busy agent must not keep the server busy with the console too.
        if (isWanted) await pause(performance.now() - start + 200);
      } catch (error) {
        if (!api.signal.aborted) report(causeOf(error));
        // Asking again would not mend the request itself.
        isWanted ||= ![400, 403, 404].includes(error.status);
        await pause(2 * RETRY_MS);
      }
    }
    isRunning = false;
  };
}
