// A word's entry: its senses, and where each of their pictures came from.

import { address, get } from "./api.js";
import { h, icon, term } from "./dom.js";
import * as edits from "./entry-edits.js";
import { lookupAddress } from "./lookup-settings.js";
import { creditList, thumbnail } from "./pictures.js";
import { pairOf } from "./site.js";
import { working } from "./states.js";
import { headword, senseTitle, verdictBadge } from "./words.js";

/** Every spelling that `word` matches. After an edit, `changed` gets the word, if it is still there, and the button. */
export async function entries(word, lang, back, changed, signal) {
  const [found, pictures] = await Promise.all(["word", "pictures"].map((path) => get(path, { word, lang }, signal)));
  const pair = pairOf({ from: lang });
  const standing = (entry) => get("standings", { word: entry.word, ...pair }, signal);
  const standings = await Promise.all(found.map(standing));
  const all = h("a.button", { href: back }, icon("left"), "All words");
  return found.map((entry, at) =>
    article(entry, pictures.filter((each) => each.word === entry.word), standings[at], pair.to, at === 0 && all, changed),
  );
}

function article(entry, pictures, standings, to, back, changed) {
  const { word, lang, senses } = entry;
  const several = senses.length > 1;
  const credits = new Map(pictures.map((each) => [each.content_hash, each]));
  const editing = (spec, edit, label, of) => {
    const pressed = working(spec, async () => changed(await edit(), pressed), label, h("span.hidden", ` ${of}`));
    return pressed;
  };

  function source(sense, content_hash, at) {
    const of = `picture ${at + 1}${several ? ` of sense ${sense.number}` : ""}`;
    const actions = h(
      "div.actions",
      editing(".small", () => edits.movePicture(entry, sense, content_hash), "Move", of),
      editing(".small.no", () => edits.removePicture(entry, content_hash), "Remove", of),
    );
    return h("li.card", thumbnail(lang, word, content_hash, word), h("div", creditList(credits.get(content_hash) ?? {}), actions));
  }

  function section(sense) {
    const accepted = standings.find((each) => each.sense === sense.id)?.accepted ?? [];
    const of = `sense ${sense.number}`;
    return h(
      "section.entry-sense",
      h(
        "header.split",
        h("div.name", h("h3", senseTitle(sense)), accepted.map((other) => h("strong", term(other, to))), accepted.length > 0 && verdictBadge("accepted")),
        h(
          "div.actions",
          editing(".small", () => edits.editSense(entry, sense), "Part of speech and label", `of ${of}`),
          h("a.button.small", { href: address("/add", { lang, word, sense: sense.id }) }, "Add photographs", h("span.hidden", ` to ${of}`)),
          several && editing(".small.no", () => edits.remove(entry, sense), "Remove", of),
        ),
      ),
      sense.pictures.length ? h("ul.sources", sense.pictures.map((each, at) => source(sense, each, at))) : h("p.quiet", "It has no picture yet."),
    );
  }

  const actions = [
    back,
    h("a.button", { href: lookupAddress({ word, from: lang }) }, "Translate"),
    h("a.button", { href: address("/review", { word, from: lang }) }, "Review"),
    editing("", () => edits.rename(entry), "Rename", "the word"),
    editing(".no", () => edits.remove(entry), "Remove", "the word"),
  ];
  return h(
    "article.entry",
    headword(word, lang, { ...entry, images: entry.images.length }, actions),
    senses.map(section),
    h("a.button", { href: address("/add", { lang, word, sense: "new" }) }, icon("plus"), "Add a sense"),
  );
}
