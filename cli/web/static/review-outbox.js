// Decisions on their way to the server. They wait in the browser's storage, so they outlast a reload.
//
// Each has a key of its own, so no tab overwrites another's. Any tab sends them, oldest first, and
// the server stores a request once however often it comes.

import * as api from "./api.js";

const PREFIX = "outbox ";
const ANSWER_MS = 10_000;
const RETRY_MS = 2000;
// To send these again unchanged would not help.
const REFUSALS = ["bad_request", "unknown_word", "unknown_language", "too_large"];

/** `trouble` is why the last attempt failed. Its events are "change" and "refused". */
export const outbox = Object.assign(new EventTarget(), { trouble: null });
let sending = null;

const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).sort();
const letters = () => keys().map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
const changed = () => outbox.dispatchEvent(new Event("change"));
const store = (letter) => localStorage.setItem(letter.key, JSON.stringify(letter));

/** Each is `{ key, path, body }`, with the decision that it `undoes`, if any. */
export const waiting = () => letters().filter((each) => !each.refusal);
export const refused = () => letters().filter((each) => each.refusal);

export function post(letter) {
  // After those that wait, even if the clock has been put back.
  const stamp = Math.max(Date.now(), 1 + Number(keys().at(-1)?.split(" ")[1] ?? 0));
  store({ ...letter, key: `${PREFIX}${stamp} ${api.requestId()}`, refusal: undefined });
  changed();
  flush();
}

export function discard({ key }) {
  localStorage.removeItem(key);
  changed();
}

/** Take back a decision. It may have arrived though no answer did, so the server is always told. */
export function withdraw(decision) {
  const { request_id } = decision;
  const unsent = letters().filter((each) => each.body.request_id === request_id);
  post({ path: "reviews/withdraw", body: { request_id }, undoes: decision });
  unsent.forEach(discard);
}

/** Resolves when all have been sent, or one could not be. */
export const flush = () => (sending ??= sendAll().finally(() => (sending = null)));

async function sendAll() {
  for (let letter; (letter = waiting()[0]); ) {
    const error = await api.post(letter.path, letter.body, AbortSignal.timeout(ANSWER_MS)).then(() => null, (error) => error);
    outbox.trouble = error && !REFUSALS.includes(error.code) ? error : null;
    if (outbox.trouble) return void changed();
    // One that has gone meanwhile was undone.
    if (error && localStorage.getItem(letter.key)) {
      store({ ...letter, refusal: error.message });
      outbox.dispatchEvent(new CustomEvent("refused", { detail: letter }));
      changed();
    } else discard(letter);
  }
  outbox.trouble = null;
}

addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && changed());
addEventListener("online", flush);
setInterval(flush, RETRY_MS);
flush();
