// One word under review: its pictures, its candidates, and a cursor in each.

import { completion } from "./completion.js";
import { button, figure, fill, h, icon, meter, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { languageName } from "./site.js";
import { doubtNotice, headword, matchedPictures, translationVerdict, verdictBadge } from "./words.js";

export const key = (name) => h("kbd", { "aria-hidden": "true" }, name);

/** `decide(path, fields)` stores a decision. `show` then draws the word's new standing. */
export function desk(found, standing, decide) {
  const { from, to } = found;
  const word = standing.word;
  const offered = found.translations.map((each) => each.word);
  const hashes = found.senses.flatMap((sense) => sense.images.map((image) => image.content_hash));
  const rows = new Map();
  let [candidates, candidate, picture] = [offered, 0, 0];

  const tiles = hashes.map((hash, at) => {
    const tile = button(".picture", () => movePicture(at - picture), thumbnail(from, word, hash, `Picture ${at + 1}`), h("span.mark"));
    tile.addEventListener("focus", () => ((picture = at), showCursors()));
    return tile;
  });
  const list = h("ol.candidates");
  let editor;

  function row(translation) {
    const at = offered.indexOf(translation);
    const take = () => ((candidate = candidates.indexOf(translation)), showCursors());
    const action = (style, name, label, act) =>
      h(`button.${style}`, { type: "button", title: label, onclick: () => (take(), act()) }, icon(name), h("span.hidden", `${label} ${translation}`));
    const { confidence, doubtful } = found.translations[at] ?? {};
    return h(
      "li.card",
      { onfocusin: take },
      h(
        "span.name",
        h("strong", term(translation, to)),
        at < 0 ? h("small", "typed in") : h("small.rating", { title: "Confidence" }, meter(confidence), figure(confidence), doubtful && " doubtful"),
      ),
      h("span.mark"),
      at >= 0 && matchedPictures(found.evidence[at], to, 3),
      h(
        "span.choices",
        action("yes", "check", "Accept", () => judge("accepted")),
        action("no", "cross", "Reject", () => judge("rejected")),
        action("changed", "pen", "Correct", () => edit(true)),
      ),
    );
  }

  function show(latest) {
    standing = latest;
    const [current, focused] = [candidates[candidate], list.contains(document.activeElement)];
    candidates = [...new Set([...offered, ...latest.accepted, ...latest.rejected])];
    for (const translation of candidates) {
      if (!rows.has(translation)) list.append(rows.set(translation, row(translation)).get(translation));
    }
    for (const [translation, element] of rows) {
      mark(element, translationVerdict(latest, translation));
      if (candidates.includes(translation)) continue;
      rows.delete(translation);
      element.remove();
    }
    candidates = [...rows.keys()];
    candidate = Math.max(0, candidates.indexOf(current));
    tiles.forEach((tile, at) => mark(tile, ["good", "bad"].find((verdict) => latest[verdict].includes(hashes[at]))));
    showCursors();
    if (focused && !list.contains(document.activeElement)) moveCandidate(0);
  }

  function mark(element, verdict) {
    element.dataset.verdict = verdict ?? "";
    fill(element.querySelector(".mark"), verdictBadge(verdict));
  }

  function showCursors() {
    for (const [elements, cursor] of [[[...rows.values()], candidate], [tiles, picture]]) {
      elements.forEach((element, at) => {
        element.tabIndex = at === cursor ? 0 : -1;
        element.setAttribute("aria-current", at === cursor);
      });
    }
  }

  const within = (at, items) => Math.max(0, Math.min(items.length - 1, at));
  const moveCandidate = (step) => rows.get(candidates[within(candidate + step, candidates)])?.focus();
  const movePicture = (step) => tiles[within(picture + step, tiles)]?.focus();

  function judge(verdict) {
    if (!candidates.length) return;
    decide("reviews/translations", { word, from, to, verdict, translation: candidates[candidate] });
    moveCandidate(verdict === "rejected" ? 1 : 0);
  }

  function judgePicture(verdict) {
    decide("reviews/pictures", { word, lang: from, verdict, content_hash: hashes[picture] });
    movePicture(1);
  }

  function edit(replacing) {
    const wrong = replacing ? candidates[candidate] : undefined;
    const close = () => (editor.remove(), moveCandidate(0));
    const choose = (right) => {
      const corrects = wrong !== undefined && wrong !== right;
      const about = corrects ? { verdict: "corrected", translation: wrong, correction: right } : { verdict: "accepted", translation: right };
      decide("reviews/translations", { word, from, to, ...about });
      close();
    };
    const box = completion({ label: `The right word in ${languageName(to)}`, language: () => to, choose });
    editor?.remove();
    editor = h(
      "div.editor",
      { onkeydown: (event) => event.key === "Escape" && !event.defaultPrevented && !event.isComposing && close() },
      h("p", wrong === undefined ? "Add a translation" : ["Instead of ", h("strong", term(wrong, to))]),
      h("div.query", box.element, button(".primary", box.submit, "Save"), button("", close, "Cancel")),
    );
    if (wrong === undefined) list.after(editor);
    else rows.get(wrong).append(editor);
    box.input.focus({ preventScroll: true });
    // Its completions need room below it.
    if (editor.getBoundingClientRect().bottom > 0.7 * innerHeight) editor.scrollIntoView({ block: "center" });
  }

  const element = [
    headword(word, from, found),
    h(
      "div.desk",
      h(
        "section",
        h("h3.label", "Do these pictures suit it?"),
        h(
          "div.card.tray",
          h("div.pictures", tiles),
          h(
            "div.actions",
            button(".yes", () => judgePicture("good"), icon("check"), "Good", key("G")),
            button(".no", () => judgePicture("bad"), icon("cross"), "Bad", key("B")),
            h("span.hint", key("←"), key("→"), "choose"),
          ),
        ),
      ),
      h(
        "section",
        h("h3.label", `Which is it in ${languageName(to)}?`),
        doubtNotice(found),
        list,
        h(
          "div.actions",
          button("", () => edit(false), icon("plus"), "Add a translation", key("T")),
          h("span.hint", key("↑"), key("↓"), "choose"),
          h("span.hint", key("A"), "accept"),
          h("span.hint", key("R"), "reject"),
          h("span.hint", key("C"), "correct"),
        ),
      ),
    ),
  ];
  show(standing);

  const keys = {
    ArrowUp: () => moveCandidate(-1),
    ArrowDown: () => moveCandidate(1),
    ArrowLeft: () => movePicture(-1),
    ArrowRight: () => movePicture(1),
    a: () => judge("accepted"),
    r: () => judge("rejected"),
    c: () => edit(true),
    t: () => edit(false),
    g: () => judgePicture("good"),
    b: () => judgePicture("bad"),
  };
  return {
    word,
    element,
    keys,
    show,
    isReviewed: () => standing.accepted.length + standing.rejected.length > 0,
    focus: () => list.querySelector("[aria-current=true]")?.focus({ preventScroll: true }),
  };
}
