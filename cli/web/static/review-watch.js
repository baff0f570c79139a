// Asking the server every moment what others have decided. It also keeps the word for this tab.

import { request } from "./api.js";
import { outbox, waiting } from "./review-outbox.js";
import { reviewer, seat } from "./review-storage.js";

const EVERY_MS = 1500;
const ANSWER_MS = 10_000;

async function tell(place, options) {
  const body = JSON.stringify({ ...place, seat: seat(), reviewer: reviewer() });
  return (await request("review/watch", {}, { method: "POST", headers: { "Content-Type": "application/json" }, body, ...options })).json();
}

/**
 * `heard` gets each reply, and `redraw` is called when `unheard()` may have changed: the outbox's
 * letters that the last reply cannot have counted.
 */
export function watcher(leaving, heard, redraw) {
  let place = null;
  let since = "";
  let controller = null;
  let letters = waiting();

  async function ask() {
    controller?.abort();
    if (!place) return;
    const own = (controller = new AbortController());
    const timer = setTimeout(() => own.abort(), ANSWER_MS);
    const arrived = letters.filter((each) => each.arrived);
    const reply = await tell({ ...place, since }, { signal: own.signal }).catch(() => null);
    clearTimeout(timer);
    if (controller !== own) return;
    controller = null;
    if (!reply || own.signal.aborted) return;
    since = reply.cursor;
    letters = letters.filter((each) => !arrived.includes(each));
    heard(reply);
  }

  function noticeOutbox() {
    const now = waiting();
    const undone = new Set(now.map((each) => each.undoes?.request_id));
    const gone = letters.filter(({ key, body, undoes }) => localStorage.getItem(key) === null && (undoes || !undone.has(body.request_id)));
    const fresh = gone.some((each) => !each.arrived);
    letters = [...gone.map((each) => Object.assign(each, { arrived: true })), ...now];
    redraw();
    if (fresh && !now.length) ask();
  }

  function leave() {
    if (place) tell({ ...place, word: "" }, { keepalive: true }).catch(() => {});
  }

  const timer = setInterval(() => controller || document.hidden || ask(), EVERY_MS);
  outbox.addEventListener("change", noticeOutbox, { signal: leaving });
  document.addEventListener("visibilitychange", () => document.hidden || ask(), { signal: leaving });
  addEventListener("pagehide", leave, { signal: leaving });
  leaving.addEventListener("abort", () => (clearInterval(timer), controller?.abort(), leave(), (place = null)));

  return {
    unheard: () => letters,
    /** Watch `{ word, from, to }` from now on, or nothing. */
    follow(chosen) {
      [place, since] = [leaving.aborted ? null : chosen, ""];
      ask();
    },
  };
}
