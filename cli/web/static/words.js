// How words are shown in more than one section.

import { address } from "./api.js";
import { counted, h, icon, meter, rating, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { languageName } from "./site.js";
import { notice } from "./states.js";

export const concretenessMeter = (rating) => meter(rating == null ? 0 : (rating - 1) / 4);

export function headword(word, lang, { images, concreteness, concreteness_source }, ...actions) {
  const facts = h(
    "ul.facts",
    h("li", languageName(lang)),
    h("li", images ? counted(images, "picture") : "No pictures"),
    concreteness != null &&
      h("li", { title: `Rated by: ${concreteness_source}` }, `Concreteness ${rating(concreteness)} of 5`),
  );
  return h("header.headword", h("div", h("h2", term(word, lang)), facts), h("div.actions", actions));
}

export function wordCard(lang, { word, cover }, href, ...details) {
  return h("li", h("a.card.word", { href }, thumbnail(lang, word, cover), h("strong", term(word, lang)), details));
}

/** What to show instead of a word that is not indexed. Any other error is thrown on. */
export function unknownWord(error, word, lang, path, parameters) {
  if (error.code !== "unknown_word") throw error;
  const link = (other) => h("a.button", { href: address(path, { ...parameters, word: other }) }, term(other, lang));
  const shown = notice(
    "search",
    ["“", term(word, lang), `” is not among the ${languageName(lang)} words`],
    error.suggestions.length
      ? [h("p", "Did you mean one of these?"), h("div.actions", error.suggestions.map(link))]
      : h("p", "Check the language, or ", h("a", { href: address("/browse", { lang }) }, "browse its words"), "."),
    h("p", h("a", { href: address("/add", { lang, word }) }, "Add it as a new word")),
  );
  shown.setAttribute("role", "status");
  return shown;
}

/** Such as "Sense 2 · noun · of a river". An only sense has no number, nor a label that repeats it. */
export const senseTitle = ({ number, part_of_speech, label }, senses) =>
  [senses !== 1 && `Sense ${number}`, part_of_speech, label !== String(number) && label].filter(Boolean).join(" · ");

/** A few different pictures of a translation: those that matched best. */
export function matchedPictures({ translation, senses }, lang, count) {
  const matches = senses.flatMap((sense) => sense.matches).sort((a, b) => b.cosine - a.cosine);
  const hashes = [...new Set(matches.map((match) => match.nearest.content_hash))].slice(0, count);
  return h("span.strip", hashes.map((hash) => thumbnail(lang, translation, hash)));
}

const VERDICTS = {
  accepted: ["yes", "check", "Accepted"],
  rejected: ["no", "cross", "Rejected"],
  corrected: ["changed", "pen", "Corrected"],
  disputed: ["changed", "warning", "Disputed"],
  doubtful: ["doubtful", "question", "Doubtful"],
  good: ["yes", "check", "Good"],
  bad: ["no", "cross", "Bad"],
};

export function verdictBadge(verdict) {
  if (!verdict) return null;
  const [style, name, label] = VERDICTS[verdict];
  return h(`span.badge.${style}`, icon(name), h("span", label));
}

export const glossBadge = () => h("span.badge.gloss", { title: "From a list of words, not from pictures of this word" }, "Gloss");

/** A line for a lookup whose best guess is doubtful. */
export const doubtNotice = ({ translations, glosses = [] }) =>
  translations[0]?.doubtful && glosses[0]?.doubtful !== false && h("p.doubt", icon("warning"), "Even the best guess is doubtful. The right word may be none of these.");

export const translationVerdict = (standing, word) => ["accepted", "rejected", "disputed"].find((list) => standing?.[list].includes(word));

/** For words that no spelling checker knows. */
export const textBox = (attributes) =>
  h("input", { type: "text", dir: "auto", maxlength: 2000, autocomplete: "off", autocapitalize: "none", autocorrect: "off", spellcheck: "false", ...attributes });

const PARTS_OF_SPEECH = ["noun", "verb", "adjective", "adverb", "pronoun", "numeral", "preposition", "interjection"];
let lists = 0;

/** Any text will do. The `list` of usual ones must be on the page too. */
export function partOfSpeechBox(value) {
  const id = `parts-of-speech-${++lists}`;
  return { input: textBox({ list: id, value }), list: h("datalist", { id }, PARTS_OF_SPEECH.map((each) => h("option", { value: each }))) };
}
