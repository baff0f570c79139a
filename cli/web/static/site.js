// What every section shares: the index's languages, and which of them are in use.

import { get } from "./api.js";
import { button, field, h, icon } from "./dom.js";

export { go } from "./navigation.js";

/** The reply of /api/index. */
export const site = { languages: [], targets: [], names: {} };

export async function refreshSite(signal) {
  Object.assign(site, await get("index", {}, signal));
}

export function entitle(text) {
  document.title = `${text} · Pictolex`;
}

const NAMES = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" });

export function languageName(code) {
  if (Object.hasOwn(site.names, code)) return site.names[code];
  try {
    return NAMES.of(code) ?? code;
  } catch {
    return code;
  }
}

const sources = () => site.languages.map((each) => each.lang);

/** English needs no pictures of its own, since words can be glossed in it. */
const targets = () => [...new Set(["en", ...site.targets])];

/** The pair in the address, or else the last one used, or else some language into English. */
export function pairOf({ from, to }) {
  const last = (name, among) => among.find((code) => code === localStorage.getItem(name));
  const [lastFrom, lastTo] = [last("from", sources()), last("to", targets())];
  from ??= lastFrom ?? sources().find((code) => code !== (to ?? "en")) ?? sources()[0];
  if (!to) {
    const usual = lastTo ?? "en";
    to = [usual, lastFrom, ...targets()].find((code) => code && code !== from) ?? from;
    if (to !== usual) sessionStorage.setItem("stopgap", [from, to]);
  }
  // A target that nobody chose, as for a word of the usual target, must not become the usual one.
  if (sessionStorage.getItem("stopgap") !== String([from, to])) remember({ from, to });
  return { from, to };
}

export function remember(pair) {
  sessionStorage.removeItem("stopgap");
  for (const [side, code] of Object.entries(pair)) localStorage.setItem(side, code);
}

export function select(choices, onchange) {
  return h("select", { onchange }, choices.map(([value, label]) => h("option", { value }, label)));
}

export function languageSelect(onchange, codes = sources()) {
  const choices = codes.map((lang) => [lang, languageName(lang)]);
  return select(choices.sort((a, b) => a[1].localeCompare(b[1])), onchange);
}

/** Two language pickers. To choose the other side's language swaps them, if the target has words. */
export function pairPicker(onchange) {
  let pair = {};
  const choose = (chosen, swapped) => {
    remember(chosen);
    onchange(chosen, swapped);
  };
  const swap = () => choose({ from: pair.to, to: pair.from }, true);
  const changed = () => (from.value === to.value ? swap() : choose({ from: from.value, to: to.value }, false));
  const [from, to] = [languageSelect(changed), languageSelect(changed, targets())];
  const swapper = button(".swap", swap, icon("swap"), h("span.hidden", "Swap the languages"));
  return {
    element: h("div.pair", field("From", from), swapper, field("To", to)),
    set(shown) {
      pair = { from: shown.from, to: shown.to };
      [from.value, to.value] = [pair.from, pair.to];
      swapper.disabled = !sources().includes(pair.to) || !site.targets.includes(pair.from);
      for (const option of to.options) option.disabled = swapper.disabled && option.value === pair.from;
    },
  };
}
