// A sense's translations under review: those that are guessed, and those that people have typed.

import { editor } from "./desk-editor.js";
import { cursor, key, marked, settling, voices } from "./desk-parts.js";
import { button, figure, fill, h, icon, meter, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { draftOf } from "./review-storage.js";
import { languageName } from "./site.js";
import { doubtNotice, glossBadge } from "./words.js";

export function translationList(place, guesses, decide) {
  const { to } = place;
  const draft = draftOf(place.from, to, place.word, place.sense);
  const rows = new Map();
  const chosen = cursor(() => [...rows.values()]);
  const current = () => [...rows.keys()][chosen.at()];
  const list = h("ol.candidates");
  const add = button("", () => edit({}), icon("plus"), "Add a translation", key("T"));
  const doubt = h("div", doubtNotice({ translations: guesses }));
  const none = h("p.quiet", "There is no guess for it. Add its translation.");
  let editing = null;
  let opened = false;

  function row(translation) {
    const guess = guesses.find((each) => each.word === translation);
    const action = (style, name, label, act) =>
      h(`button.${style}`, { type: "button", title: label, onclick: () => (chosen.take(element), act()) }, icon(name), h("span.hidden", `${label} ${translation}`));
    const element = h(
      "li.card",
      { onfocusin: () => chosen.take(element) },
      h("span.name", h("strong", term(translation, to)), guess ? sureness(guess) : h("small", "typed in"), h("small.voices")),
      h("span.mark"),
      guess && h("span.strip", guess.pictures.map((hash) => thumbnail(to, translation, hash))),
      h(
        "span.choices",
        action("yes", "check", "Accept", () => judge("accepted")),
        action("no", "cross", "Reject", () => judge("rejected")),
        action("changed", "pen", "Correct", () => edit({ wrong: translation })),
      ),
      h("div.dispute", { hidden: true }),
    );
    return element;
  }

  function mark(element, translation, opinions) {
    marked(element, opinions, (verdict) => {
      const dispute = element.querySelector(".dispute");
      const settle = (settled) => (decide({ verdict: settled, translation, settle: true }), element.focus());
      const about = h("p", h("strong", "Reviewers disagree. "), "Until it is settled, this is left out of the dictionary.");
      fill(element.querySelector(".voices"), voices(opinions));
      dispute.hidden = verdict !== "disputed";
      fill(dispute, !dispute.hidden && h("div", about, settling(translation, ["accepted", "rejected"], settle)));
    });
  }

  function show(opinions) {
    const focused = list.contains(document.activeElement);
    const kept = opened ? editing : draft.read();
    // A word opens with what people have accepted. After that, no row moves.
    const judged = opinions.map((each) => each.translation);
    const accepted = judged.filter((_, at) => opinions[at].verdict === "accepted");
    const wanted = new Set([...accepted, ...guesses.map((each) => each.word), ...judged, kept?.wrong].filter(Boolean));
    for (const translation of wanted) {
      if (!rows.has(translation)) list.append(rows.set(translation, row(translation)).get(translation));
    }
    for (const [translation, element] of rows) {
      if (wanted.has(translation)) mark(element, translation, opinions.filter((each) => each.translation === translation));
      else rows.delete(translation), element.remove();
    }
    none.hidden = rows.size > 0;
    doubt.hidden = opinions.some((each) => each.verdict === "accepted");
    if (!opened) {
      chosen.take(list.querySelector("[data-verdict=disputed]"));
      if (kept) edit(kept);
    }
    opened = true;
    chosen.draw();
    if (focused && !list.contains(document.activeElement)) focus();
  }

  function judge(verdict) {
    if (!rows.size) return;
    decide({ verdict, translation: current() });
    chosen.move(verdict === "rejected" ? 1 : 0);
  }

  /** A box that is open hands its text on. */
  function edit({ wrong, text = draft.read()?.text ?? "" }) {
    const done = (right) => {
      const corrects = wrong !== undefined && wrong !== right;
      if (right) decide(corrects ? { verdict: "corrected", translation: wrong, correction: right } : { verdict: "accepted", translation: right });
      editing.element.remove();
      editing = null;
      focus();
    };
    editing?.element.remove();
    editing = { wrong, ...editor(to, { wrong, text }, draft, done) };
    if (wrong === undefined) list.after(editing.element);
    else rows.get(wrong).append(editing.element);
    editing.focus();
  }

  const focus = (options) => (editing ? editing.focus(options) : rows.size ? chosen.move(0, options) : add.focus(options));
  const hints = [[[key("↑"), key("↓")], "choose"], [key("A"), "accept"], [key("R"), "reject"], [key("C"), "correct"]];
  return {
    element: h("section", h("h3.label", `Which is it in ${languageName(to)}?`), doubt, none, list, h("div.actions", add, hints.map((hint) => h("span.hint", hint)))),
    show,
    focus,
    keys: {
      ArrowUp: () => chosen.move(-1),
      ArrowDown: () => chosen.move(1),
      a: () => judge("accepted"),
      r: () => judge("rejected"),
      c: (text) => edit({ wrong: current(), text }),
      t: (text) => edit({ text }),
    },
  };
}

const sureness = ({ confidence, doubtful, gloss }) =>
  h("small.rating", { title: "Confidence" }, meter(confidence), figure(confidence), doubtful && " doubtful", gloss && glossBadge());
