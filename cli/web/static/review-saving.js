// Whether every decision has been saved, and those that the server would not take.

import { button, counted, fill, h, icon, term } from "./dom.js";
import { discard, outbox, post, refused, waiting } from "./review-outbox.js";
import { announce, toast } from "./states.js";

/** A decision in a few words. */
export function described({ word, from, to, lang, translation, correction, verdict }) {
  const what = translation ? [term(translation, to), ` ${verdict}`] : `picture marked ${verdict}`;
  return [what, correction && [" to ", term(correction, to)], " for ", term(word, from ?? lang)];
}

function following(element, leaving, draw) {
  outbox.addEventListener("change", draw, { signal: leaving });
  draw();
  return element;
}

export function savingSign(leaving) {
  const element = h("p.saving");
  return following(element, leaving, () => {
    const [count, lost] = [waiting().length, refused().length];
    const state = count ? (outbox.trouble ? "stalled" : "sending") : lost ? "refused" : "saved";
    const [sign, text] = {
      saved: [icon("check"), "Saved"],
      sending: [h("span.spinner"), `Saving ${counted(count, "decision")}…`],
      stalled: [icon("warning"), `${counted(count, "decision")} not saved yet. Kept on this device; trying again.`],
      refused: [icon("warning"), `${counted(lost, "decision")} not saved`],
    }[state];
    if (state === "stalled" && element.dataset.state !== state) announce(text);
    element.dataset.state = state;
    element.title = state === "stalled" ? outbox.trouble.message : "";
    fill(element, sign, h("span", text));
  });
}

/** They stay, with whatever was typed, until someone sends them again or lets them go. */
export function refusals(leaving) {
  const element = h("ul.refusals", { "aria-label": "Decisions that were not saved" });
  const row = (letter) =>
    h(
      "li",
      h("p", h("strong", letter.undoes ? "Not undone: " : "Not saved: ", described(letter.undoes ?? letter.body), ". "), letter.refusal),
      button("", () => (post(letter), discard(letter)), "Try again"),
      button("", () => discard(letter), "Discard"),
    );
  let shown;
  return following(element, leaving, () => {
    const keys = refused().map((each) => each.key).join();
    if (keys !== shown) fill(element, refused().map(row));
    shown = keys;
  });
}

outbox.addEventListener("refused", ({ detail: { body, undoes } }) => {
  toast([undoes ? "Not undone: " : "Not saved: ", described(undoes ?? body), ". Review lists it, with the cause."].flat(Infinity), { failed: true });
});
