// The browser's history, in which each entry keeps the place that the reader had reached.

import { address } from "./api.js";

const PAUSE_MS = 150;
const folds = () => [...document.querySelectorAll("main details")];
let timer;
let moves = 0;
let restoring = false;

history.scrollRestoration = "manual";

/** Change the address, and nothing else. */
export const restate = (url) => history.replaceState(history.state, "", url);

export const go = (path, parameters, options) => visit(address(path, parameters), options);

export function visit(url, { replace = false } = {}) {
  notePlace();
  [moves, restoring] = [moves + 1, false];
  if (replace || url === location.pathname + location.search) restate(url);
  else history.pushState(null, "", url);
  dispatchEvent(new Event("navigated"));
}

/** Show the entry that Back, Forward or a reload has led to, as it was left. */
export async function keepingPlace(show) {
  const { top = 0, open } = history.state ?? {};
  const move = ++moves;
  restoring = true;
  await show();
  if (move !== moves) return;
  if (open) folds().forEach((fold, at) => (fold.open = open.includes(at)));
  // A fold fills itself when it hears that it has opened.
  await new Promise((resume) => setTimeout(resume));
  if (move !== moves) return;
  scrollTo(0, top);
  restoring = false;
}

function notePlace() {
  clearTimeout(timer);
  const open = folds().flatMap((fold, at) => (fold.open ? [at] : []));
  if (!restoring) history.replaceState({ top: scrollY, open }, "");
}

function notePlaceSoon() {
  clearTimeout(timer);
  timer = setTimeout(notePlace, PAUSE_MS);
}

addEventListener("scroll", notePlaceSoon, { passive: true });
// At once, since Back gives no warning.
addEventListener("toggle", notePlace, true);
