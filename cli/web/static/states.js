// Loading, empty and failed states, and passing messages.

import { get } from "./api.js";
import { button, fill, h, icon, number } from "./dom.js";

const PATIENCE_MS = 200;
const SLOW_MS = 1000;
const TOAST_MS = 4000;
const SLOW_STEPS = {
  Calibrating: "Calibrating these languages, which is needed once after each change",
  "Embedding texts": "Reading the list of English names, which is needed once",
};

export const notice = (name, title, ...details) => h("div.notice", icon(name), h("h2", title), details);

export function failure(error, retry) {
  const shown = notice("warning", "That did not work", h("p", error.message), retry && button("", retry, "Try again"));
  shown.classList.add("failed");
  shown.setAttribute("role", "alert");
  return shown;
}

/** A region that shows the result of its latest `load`, or else why there is none. */
export function region(leaving) {
  const element = h("div.region");
  let controller;
  leaving.addEventListener("abort", () => controller?.abort());

  async function load(build, waiting = "Loading…") {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const label = h("span", waiting);
    const timers = [
      setTimeout(() => signal.aborted || fill(element, skeleton(label)), PATIENCE_MS),
      setInterval(() => showActivity(label, signal), SLOW_MS),
    ];
    element.setAttribute("aria-busy", "true");
    const content = await build(signal).catch((error) => failure(error, () => load(build, waiting)));
    timers.forEach(clearTimeout);
    if (signal.aborted) return false;
    element.removeAttribute("aria-busy");
    fill(element, content);
    return true;
  }
  return { element, load };
}

function skeleton(label) {
  const bones = h("div.bones", Array.from({ length: 4 }, () => h("div")));
  return h("div.loading", h("p", { role: "status" }, h("span.spinner"), label), bones);
}

async function showActivity(label, signal) {
  const { activity } = await get("health", {}, signal).catch(() => ({}));
  if (!SLOW_STEPS[activity?.stage]) return;
  const count = activity.total ? ` ${number(activity.done)} of ${number(activity.total)}` : "";
  label.textContent = `${SLOW_STEPS[activity.stage]}…${count}`;
}

let toastTimer;

/** A failure stays until it is dismissed or another message comes. */
export function toast(message, { failed = false } = {}) {
  const element = document.getElementById("status");
  const clear = () => fill(element);
  clearTimeout(toastTimer);
  element.classList.toggle("failed", failed);
  fill(element, h("span", message), failed && button("", clear, "Dismiss"));
  if (!failed) toastTimer = setTimeout(clear, TOAST_MS);
}

/** For screen readers alone. */
export function announce(text) {
  document.getElementById("spoken").textContent = text;
}

/** A button that waits for its work, and says why if that fails. */
export function working(spec, work, ...label) {
  const element = button(spec, async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await work().catch((error) => toast(error.message, { failed: true }));
    element.removeAttribute("aria-busy");
  }, label);
  return element;
}
