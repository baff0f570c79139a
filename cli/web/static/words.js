// How words are shown in more than one section.

import { address } from "./api.js";
import { counted, figure, h, icon, meter, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { languageName } from "./site.js";
import { notice } from "./states.js";

export const concretenessMeter = (rating) => meter(rating == null ? 0 : (rating - 1) / 4);

export function headword(word, lang, { images, concreteness, concreteness_source }, ...actions) {
  const facts = h(
    "ul.facts",
    h("li", languageName(lang)),
    h("li", images ? counted(images, "picture") : "No pictures, so by text alone"),
    concreteness != null &&
      h("li", { title: `Rated by: ${concreteness_source}` }, `Concreteness ${figure(concreteness, 1)} of 5`),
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
  );
  shown.setAttribute("role", "status");
  return shown;
}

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

/** A line for a lookup whose best guess is doubtful. */
export const doubtNotice = ({ translations }) =>
  translations[0]?.doubtful && h("p.doubt", icon("warning"), "Even the best guess is doubtful. The right word may be none of these.");

export const translationVerdict = (standing, word) => ["accepted", "rejected", "disputed"].find((list) => standing?.[list].includes(word));
