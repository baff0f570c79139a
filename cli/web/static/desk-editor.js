// The box in which a translation is typed. Its text is kept until it is saved or cancelled.

import { completion } from "./completion.js";
import { button, h, term } from "./dom.js";
import { languageName } from "./site.js";

/** `wrong` is the translation that the text replaces, if any. `done` gets the text, or nothing. */
export function editor(to, { wrong, text }, draft, done) {
  const finish = (typed) => (done(typed), draft.keep(null));
  const box = completion({ label: `The right word in ${languageName(to)}`, language: () => to, choose: finish });
  const keep = () => draft.keep(box.input.value ? { wrong, text: box.input.value } : null);
  box.input.value = text;
  box.input.addEventListener("input", keep);
  keep();
  const element = h(
    "div.editor",
    { onkeydown: (event) => event.key === "Escape" && !event.defaultPrevented && !event.isComposing && finish() },
    h("p", wrong === undefined ? "Add a translation" : ["Instead of ", h("strong", term(wrong, to))]),
    // The buttons are beside the box at every width, where its suggestions neither cover nor move them.
    h("div.query", box.element, button(".primary", box.submit, "Save"), button("", () => finish(), "Cancel")),
  );
  return {
    element,
    focus(options = {}) {
      box.input.focus({ preventScroll: true });
      // Its suggestions need room below it.
      if (!options.preventScroll && element.getBoundingClientRect().bottom > 0.7 * innerHeight) element.scrollIntoView({ block: "center" });
    },
  };
}
