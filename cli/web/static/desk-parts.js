// What pictures and translations share on the desk: a cursor, a verdict, and who gave it.

import { button, fill, h, icon } from "./dom.js";
import { verdictOf } from "./review-decisions.js";
import { verdictBadge } from "./words.js";

export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);

/** One of `elements()` is current, and it alone is reached by Tab. */
export function cursor(elements) {
  let current;
  const at = () => Math.max(0, elements().indexOf(current));
  function draw() {
    const own = at();
    elements().forEach((element, place) => {
      element.tabIndex = place === own ? 0 : -1;
      element.setAttribute("aria-current", place === own);
    });
  }
  return {
    at,
    draw,
    take: (element) => ((current = element), draw()),
    move: (step, options) => elements()[Math.max(0, Math.min(elements().length - 1, at() + step))]?.focus(options),
  };
}

/** Calls `draw` unless it was last called for the same opinions, so that the focus stays put. */
export function marked(element, opinions, draw) {
  const said = JSON.stringify(opinions.map(({ reviewer, verdict }) => [reviewer, verdict]).sort());
  const verdict = verdictOf(opinions);
  element.toggleAttribute("data-unsaved", opinions.some((each) => each.unsaved));
  if (element.said === said) return;
  element.said = said;
  element.dataset.verdict = verdict ?? "";
  fill(element.querySelector(".mark"), verdictBadge(verdict));
  draw(verdict);
}

const SAID = { accepted: "Accepted", rejected: "Rejected", good: "Marked good", bad: "Marked bad" };

/** "Accepted by Ana, Ben · Rejected by Cai". */
export function voices(opinions) {
  const lines = Object.entries(SAID).map(([verdict, label]) => {
    const names = opinions.filter((each) => each.verdict === verdict).map((each) => h("bdi", each.reviewer || "someone unnamed"));
    return names.length > 0 && [label, " by ", joined(names, ", ")];
  });
  return joined(lines.filter(Boolean), " · ");
}

const joined = (parts, between) => parts.map((part, at) => [at > 0 && between, part]);

/** A button for each of two verdicts, which overrules those who said the other. */
export function settling(subject, [yes, no], settle) {
  const choice = (style, name, verdict) =>
    button(style, () => settle(verdict), icon(name), `Settle as ${verdict}`, h("span.hidden", `: ${subject}`));
  return h("div.actions", choice(".yes", "check", yes), choice(".no", "cross", no));
}
