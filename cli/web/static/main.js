// Which section the address shows. A section's `mount` returns what to call when its query changes,
// and that returns a promise which settles once the content is in.

import * as add from "./add.js";
import { get, post } from "./api.js";
import * as browse from "./browse.js";
import { field, fill, h, icon } from "./dom.js";
import * as lookup from "./lookup.js";
import { lookupAddress } from "./lookup-settings.js";
import { go, keepingPlace, restate, visit } from "./navigation.js";
import { refreshCredits } from "./pictures.js";
import * as publish from "./publish.js";
import * as reverse from "./reverse.js";
import * as review from "./review.js";
import { entitle, refreshSite, site } from "./site.js";
import { failure, notice } from "./states.js";

const SECTIONS = { "/": lookup, "/picture": reverse, "/add": add, "/browse": browse, "/review": review, "/publish": publish };
const EMPTY_CHECK_MS = 2000;
const main = document.getElementById("main");
const codes = ({ languages }) => languages.map((each) => each.lang).join();
let mounted = {};

function unmount() {
  mounted.controller?.abort();
  mounted = {};
}

async function route() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const path = `/${location.pathname.replace(/^\/+|\/+$/g, "").toLowerCase()}`;
  if (path in SECTIONS && path !== location.pathname) restate(path + location.search);
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.setAttribute("aria-current", link.pathname === path ? "page" : "false");
  }
  if (!(path in SECTIONS)) return instead(noSuchPage());
  if (mounted.path !== path) {
    unmount();
    const { signal } = (mounted.controller = new AbortController());
    try {
      await refreshSite(signal);
    } catch (error) {
      if (!signal.aborted) instead(failure(error, route));
      return;
    }
    if (!site.languages.length && path !== "/add") return instead(emptyIndex());
    main.focus({ preventScroll: true });
    Object.assign(mounted, { path, update: SECTIONS[path].mount(main, signal) });
  }
  const query = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  const shown = mounted.update?.(Object.fromEntries(query));
  document.querySelector(".masthead nav a").href = lookupAddress();
  await shown;
}

function instead(content) {
  unmount();
  entitle(content.querySelector("h2").textContent);
  fill(main, h("h1.hidden", "Pictolex"), content);
}

function emptyIndex() {
  const start = h("a.button.primary.empty", { href: "/add" }, icon("plus"), Object.keys(site.names).length ? "Add words" : "Start a dictionary");
  return notice("book", "There are no words yet", h("p", "Add words with their photographs, and Pictolex suggests what each means in English."), start);
}

const noSuchPage = () => notice("search", "There is no such page", h("a.button", { href: "/" }, "Look up a word"));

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

/** Someone else may have added or removed a language. */
async function noticeLanguages() {
  const latest = await get("index").catch(() => site);
  if (codes(latest) === codes(site) || mounted.path === "/add") return;
  unmount();
  route();
}

function follow(event) {
  const link = event.target.closest("a[href]");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!link || !plain || link.target || link.origin !== location.origin || !(link.pathname in SECTIONS)) return;
  event.preventDefault();
  if (!link.hash) visit(link.pathname + link.search);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function takeFile(event, transfer) {
  document.body.classList.remove("dragging");
  // Text that is copied from an office program comes with a picture of itself.
  const typing = event.type === "paste" && event.target.matches?.("input") && transfer.types.includes("text/plain");
  if (typing || !transfer.files.length) return;
  event.preventDefault();
  if (mounted.path === "/add") add.take(transfer);
  else if (site.languages.length) reverse.searchFor(transfer.files[0]);
  else go("/add");
}

addEventListener("click", follow);
addEventListener("popstate", () => keepingPlace(route));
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
  document.body.dataset.drop = mounted.path === "/add" ? "Drop a word’s photographs, or a whole folder" : "Drop the picture to find its words";
});
new MutationObserver(refreshCredits).observe(main, { childList: true, subtree: true });
keepingPlace(route);
