// Who is reviewing, and how far everyone has come.

import { address } from "./api.js";
import { counted, field, h, meter, number, term } from "./dom.js";
import { giveName, givenName } from "./review-storage.js";
import { notice } from "./states.js";

const MOST_NAME_CHARACTERS = 80;

/** `done` is called on Enter. */
export function nameField(done) {
  const input = h("input", {
    type: "text",
    dir: "auto",
    value: givenName(),
    maxlength: MOST_NAME_CHARACTERS,
    placeholder: "Who are you?",
    autocomplete: "name",
    enterkeyhint: "done",
    oninput: () => giveName(input.value),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && (event.preventDefault(), done()),
  });
  return h("div.reviewer", field("Your name", input));
}

/** It leads to a disagreement other than that on the word `shown`, if there is one. */
export function disputeLink({ disputes, disputed }, pair, shown) {
  const word = disputed[(disputed.indexOf(shown) + 1) % disputed.length];
  return disputes > 0 && h("a.disputes", { href: address("/review", { word, ...pair }) }, `Disagreement on ${counted(disputes, "word")}`);
}

export function progressLine(progress, pair, shown) {
  const { reviewed, words } = progress;
  return [h("span", h("strong", number(reviewed)), ` of ${counted(words, "word")} reviewed`), meter(reviewed / words), disputeLink(progress, pair, shown)];
}

/** What to show when there is no word to give. */
export function nothingNext({ words, reviewed, waiting, disputes, disputed }, pair, after) {
  const publish = h("a.button.primary", { href: address("/publish", pair) }, "Publish the dictionary");
  const links = (some) => h("div.actions", some.map((word) => h("a.button", { href: address("/review", { word, ...pair }) }, term(word, pair.from))));
  if (reviewed < words) {
    const why = waiting.every((word) => word === after) ? "This one still needs an accepted translation." : "The rest are open for other reviewers, or you have just left them.";
    return notice("pen", `${counted(words - reviewed, "word")} to go`, h("p", why), links(waiting), publish);
  }
  const unsettled = disputes > 0 && [h("p", "Reviewers still disagree on the pictures of these."), links(disputed)];
  return notice("check", "Every word has been reviewed", unsettled, publish);
}
