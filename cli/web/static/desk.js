// One word under review, a sense at a time.

import { address } from "./api.js";
import { key } from "./desk-parts.js";
import { pictureTray } from "./desk-pictures.js";
import { translationList } from "./desk-translations.js";
import { counted, fill, h, rating, term } from "./dom.js";
import { decide, foreseen, verdictOf } from "./review-decisions.js";
import { languageName } from "./site.js";
import { announce, toast } from "./states.js";
import { verdictBadge } from "./words.js";

/** `sheet` is the reply of /api/review/word. Without a sense's id, it opens the first that waits. */
export function desk(sheet, senseId, turn) {
  const { word, from, to, senses } = sheet;
  const placeOf = (sense) => ({ word, sense: sense.id, from, to });
  let states = sheet.standings.map((each) => stateOf(each.opinions));
  const named = senses.findIndex((each) => each.id === senseId);
  const at = named >= 0 ? named : Math.max(0, states.findIndex((state) => state !== "accepted"));
  const sense = senses[at];
  let standings = sheet.standings;

  function judge(said) {
    try {
      decide(placeOf(sense), said);
    } catch (error) {
      toast("This browser's storage is full, so that decision was not kept.", { failed: true });
      throw error;
    }
    announce(`${said.correction || said.translation || "Picture"}: ${said.verdict}`);
  }

  const tray = sense.pictures.length > 0 && pictureTray(placeOf(sense), sense.pictures, judge);
  const list = translationList(placeOf(sense), sheet.guesses[at], judge);
  const marks = senses.map(() => h("span.mark"));
  const company = h("p.company", { role: "status" });
  const tab = (each, own) =>
    h(
      "button",
      { type: "button", "aria-current": String(own === at), onclick: () => turn(each.id) },
      h("strong", `Sense ${each.number}`),
      each.label && each.label !== String(each.number) && h("bdi", each.label),
      each.part_of_speech && h("bdi.quiet", each.part_of_speech),
      marks[own],
    );
  const facts = [
    languageName(from),
    senses.length === 1 && sense.label && h("bdi", sense.label),
    sense.part_of_speech && h("bdi", sense.part_of_speech),
    sense.pictures.length ? counted(sense.pictures.length, "picture") : "No pictures",
    sheet.concreteness != null && `Concreteness ${rating(sheet.concreteness)} of 5`,
    h("a", { href: address("/browse", { lang: from, word }) }, "Edit the entry"),
  ];

  return {
    word,
    sense: sense.id,
    element: [
      h("header.headword", h("h2", term(word, from)), h("ul.facts", facts.map((fact) => fact && h("li", fact))), company),
      senses.length > 1 && h("div.actions.sense-tabs", { role: "group", "aria-label": "Senses" }, senses.map(tab), h("span.hint", key("S"), "choose")),
      sheet.trouble && h("p.quiet", sheet.trouble),
      h("div.desk", tray?.element, list.element),
    ],
    keys: { ...tray.keys, ...list.keys, ...(senses.length > 1 && { s: () => turn(senses[(at + 1) % senses.length].id) }) },
    focus: () => list.focus({ preventScroll: true }),
    /** The id of the next sense that waits, if any. */
    nextSense: () => senses.find((_, own) => own > at && states[own] !== "accepted")?.id,
    /** Whether its word, senses and pictures are still those of `entry`. */
    shows: (entry) => entry?.word === word && JSON.stringify(entry.senses) === JSON.stringify(senses),

    /** Draw the `latest` standings, with the `letters` that they do not count yet. */
    show(letters, latest = standings) {
      standings = latest;
      const opinions = senses.map((each, own) => foreseen(standings[own].opinions, letters, placeOf(each)));
      const before = states[at];
      states = opinions.map(stateOf);
      if (states[at] === "disputed" && before !== "disputed") announce(`Reviewers disagree on ${word}.`);
      marks.forEach((mark, own) => fill(mark, verdictBadge(states[own])));
      if (tray) tray.show(opinions[at]);
      list.show(opinions[at]);
    },

    showCompany(names) {
      const text = names.length ? `Also open for ${names.join(", ")}` : "";
      if (company.textContent !== text) company.textContent = text;
    },
  };
}

/** "disputed" if reviewers differ on anything of a sense, or else "accepted" if it has a translation. */
function stateOf(opinions) {
  const on = ({ translation, content_hash }) => opinions.filter((each) => each.translation === translation && each.content_hash === content_hash);
  const verdicts = opinions.map((each) => verdictOf(on(each)));
  return ["disputed", "accepted"].find((verdict) => verdicts.includes(verdict));
}
