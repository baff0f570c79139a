// Which section the address shows. A section's `mount` returns what to call when its query changes.

import { get, post } from "./api.js";
import * as browse from "./browse.js";
import { field, fill, h } from "./dom.js";
import * as lookup from "./lookup.js";
import { refreshCredits } from "./pictures.js";
import * as publish from "./publish.js";
import * as reverse from "./reverse.js";
import * as review from "./review.js";
import { entitle, site } from "./site.js";
import { failure, notice } from "./states.js";

const SECTIONS = { "/": lookup, "/picture": reverse, "/browse": browse, "/review": review, "/publish": publish };
const EMPTY_CHECK_MS = 2000;
const main = document.getElementById("main");
const codes = ({ languages }) => languages.map((each) => each.lang).join();
let mounted = {};

function unmount() {
  mounted.controller?.abort();
  mounted = {};
}

async function route() {
  const path = location.pathname;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.pathname === path ? "page" : "false");
  }
  if (mounted.path !== path) {
    unmount();
    const { signal } = Object.assign(mounted, { path, controller: new AbortController() }).controller;
    try {
      Object.assign(site, await get("index", {}, signal));
    } catch (error) {
      if (!signal.aborted) instead(failure(error, route));
      return;
    }
    if (!site.languages.length) return instead(emptyIndex());
    main.focus({ preventScroll: true });
    mounted.update = SECTIONS[path].mount(main, signal);
  }
  const query = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  mounted.update?.(Object.fromEntries(query));
}

function instead(content) {
  unmount();
  entitle(content.querySelector("h2").textContent);
  fill(main, h("h1.hidden", "Pictolex"), content);
}

function emptyIndex() {
  const command = h("code.empty", "engine ingest folder pictures --lang en");
  return notice("picture", "This index has no words yet", h("p", "Add some in another terminal, and they will appear here."), command);
}

function signIn() {
  if (main.querySelector(".token")) return;
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    post("session", { token: input.value }).then(route, (error) => fill(problem, error.message));
  };
  const form = h("form.token", { onsubmit }, field("Token", input), h("button.primary", "Enter"));
  instead(notice("lock", "This server needs its token", h("p", "Ask whoever runs it."), form, problem));
  input.focus();
}

/** Another terminal may have added or removed a language. */
async function noticeLanguages() {
  const latest = await get("index").catch(() => site);
  if (codes(latest) === codes(site)) return;
  unmount();
  route();
}

function follow(event) {
  const link = event.target.closest("a[href]");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!link || !plain || link.target || link.origin !== location.origin || !(link.pathname in SECTIONS)) return;
  event.preventDefault();
  if (!link.hash) {
    history.pushState(null, "", link.href);
    route();
  }
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function takeFile(event, transfer) {
  document.body.classList.remove("dragging");
  // Text that is copied from an office program comes with a picture of itself.
  const typing = event.type === "paste" && event.target.matches?.("input") && transfer.types.includes("text/plain");
  if (typing || !transfer.files.length) return;
  event.preventDefault();
  reverse.searchFor(transfer.files[0]);
}

addEventListener("click", follow);
addEventListener("popstate", route);
addEventListener("navigated", route);
addEventListener("unauthorized", signIn);
addEventListener("focus", noticeLanguages);
setInterval(() => main.querySelector(".empty") && noticeLanguages(), EMPTY_CHECK_MS);
addEventListener("paste", (event) => takeFile(event, event.clipboardData));
addEventListener("drop", (event) => takeFile(event, event.dataTransfer));
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
new MutationObserver(refreshCredits).observe(main, { childList: true, subtree: true });
route();
