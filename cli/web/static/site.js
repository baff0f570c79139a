// What every section shares: the address, and the index's languages.

import { address } from "./api.js";
import { button, field, h, icon } from "./dom.js";

/** The reply of /api/index. */
export const site = { languages: [] };

export function go(path, parameters, { replace = false } = {}) {
  const next = address(path, parameters);
  history[replace || next === location.pathname + location.search ? "replaceState" : "pushState"](null, "", next);
  dispatchEvent(new Event("navigated"));
}

export function entitle(text) {
  document.title = `${text} · Pictolex`;
}

const NAMES = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" });

export function languageName(code) {
  try {
    return NAMES.of(code) ?? code;
  } catch {
    return code;
  }
}

/** The pair in the address, or else the last one used, or else some language into English. */
export function pairOf({ from, to }) {
  const codes = site.languages.map((each) => each.lang);
  const last = (name) => codes.find((code) => code === localStorage.getItem(name));
  const other = (than) => ["en", ...codes].find((code) => code !== than && codes.includes(code)) ?? than;
  from ??= last("from") ?? codes.find((code) => code !== (to ?? "en")) ?? codes[0];
  to ??= (last("to") !== from && last("to")) || other(from);
  localStorage.setItem("from", from);
  localStorage.setItem("to", to);
  return { from, to };
}

export function select(choices, onchange) {
  return h("select", { onchange }, choices.map(([value, label]) => h("option", { value }, label)));
}

export function languageSelect(onchange) {
  const choices = site.languages.map(({ lang }) => [lang, languageName(lang)]);
  return select(choices.sort((a, b) => a[1].localeCompare(b[1])), onchange);
}

/** Two language pickers. To choose the other side's language swaps them. */
export function pairPicker(onchange) {
  let pair = {};
  const swap = () => onchange({ from: pair.to, to: pair.from }, true);
  const changed = () => (from.value === to.value ? swap() : onchange({ from: from.value, to: to.value }, false));
  const [from, to] = [languageSelect(changed), languageSelect(changed)];
  const swapper = button(".swap", swap, icon("swap"), h("span.hidden", "Swap the languages"));
  return {
    element: h("div.pair", field("From", from), swapper, field("To", to)),
    set(shown) {
      pair = { from: shown.from, to: shown.to };
      [from.value, to.value] = [pair.from, pair.to];
    },
  };
}
