// A word's translations, sense by sense.

import { address } from "./api.js";
import { figure, h, icon, meter, rating, term } from "./dom.js";
import { evidence, groupName, groupPictures } from "./evidence.js";
import { languageName } from "./site.js";
import { notice } from "./states.js";
import * as words from "./words.js";

const BESIDE = 3;

/** `senses` is the reply of /api/senses, which may be of several spellings. */
export function translatedWords(senses, pair) {
  const spellings = [...new Set(senses.map((each) => each.word))];
  return spellings.map((word) => translatedWord(word, senses.filter((each) => each.word === word), pair));
}

/** For screen readers. */
export function spoken(senses) {
  const best = (guesses) => likeliest(guesses).slice(0, 1).map(({ word, doubtful }) => word + (doubtful ? " (doubtful)" : ""));
  const found = senses.flatMap(({ lookup }) => (lookup ? parts(lookup).flatMap(best) : []));
  return found.length ? `${senses[0].word}: ${found.join("; ")}` : "No translation";
}

/** What is translated on its own: each thing that a lookup's pictures show, or else all of them. */
export const parts = (lookup) => (lookup.found_senses.length ? lookup.found_senses : [lookup]);

/** Translations and glosses together, each word once. */
export function likeliest({ translations, glosses }) {
  const all = [...translations, ...glosses].sort((a, b) => b.confidence - a.confidence);
  return all.filter((each, at) => all.findIndex(({ word }) => word === each.word) === at);
}

const named = (each, lang, standing) => {
  const verdict = words.translationVerdict(standing, each.word) ?? (each.doubtful && "doubtful");
  return h("span.name", h("strong", term(each.word, lang)), each.gloss && words.glossBadge(), words.verdictBadge(verdict));
};

/** A translation in one short line. */
export const brief = (each, lang, standing) => [
  named(each, lang, standing),
  h("span.rating", { title: "Confidence" }, h("span.hidden", "confidence "), meter(each.confidence), figure(each.confidence)),
];

function translatedWord(word, senses, { from, to }) {
  const images = new Set(senses.flatMap(({ sense }) => sense?.pictures ?? [])).size;
  const actions = senses[0].sense && [
    h("a.button", { href: address("/browse", { lang: from, word }) }, "Edit and sources"),
    h("a.button", { href: address("/review", { word, from, to }) }, "Review"),
  ];
  const section = (each) => {
    const isTitled = senses.length > 1 || each.sense?.part_of_speech || each.sense?.label;
    return h("section.of-sense", isTitled && h("h3", words.senseTitle(each.sense, senses.length)), translatedSense(each, senses.length > 1, from, to));
  };
  const heading = words.headword(word, from, { ...senses.find((each) => each.lookup)?.lookup, images }, actions);
  return [heading, senses.length > 1 && h("ol.glance", senses.map((each) => atAGlance(each, to))), senses.map(section)];
}

/** The later senses would otherwise be out of sight. */
function atAGlance({ sense, lookup, standing }, to) {
  const best = standing.accepted.length ? { word: standing.accepted[0] } : lookup && likeliest(lookup)[0];
  return h("li", h("span.rank", sense.number), best ? named(best, to, standing) : h("span.quiet", "no translation yet"));
}

function translatedSense({ word, sense, lookup, standing }, oneOfSeveral, from, to) {
  const listed = lookup ? [...lookup.translations, ...lookup.glosses.slice(0, BESIDE)] : [];
  const added = (standing?.accepted ?? [])
    .filter((other) => !listed.some((each) => each.word === other))
    .map((other) => h("p.card.added", h("strong", term(other, to)), words.verdictBadge("accepted")));
  if (!lookup) {
    const add = h("a", { href: address("/add", { lang: from, word, sense: sense.id }) }, "Add a photograph");
    return [added, h("p.quiet", "It has no picture to translate. ", add, ".")];
  }
  const found = { ...lookup, within: oneOfSeveral && sense.number };
  if (found.found_senses.length) {
    return [added, foundSenses(found, standing), h("div.lists", lists(found, standing, ", from all its pictures together"))];
  }
  const doubt = !standing?.accepted.length && words.doubtNotice(found);
  const pictures = found.senses.length > 0 && h("section.senses", h("h3.label", "Its pictures"), found.senses.map((_, at) => group(found, at)));
  return h("div.result", h("div.lists", lists(found, standing, "", [added, doubt])), pictures);
}

function group(found, at) {
  const { coherent } = found.senses[at];
  const unlike = found.senses.length > 1 ? "like no others" : "these pictures do not look alike";
  const caption = (found.senses.length > 1 || !coherent) && h("p.caption", groupName(found, at), !coherent && h("span", unlike));
  return h("div.card", caption, groupPictures(found, at));
}

function foundSenses(found, standing) {
  const card = (_, at) => {
    const own = group(found, at);
    const guesses = found.found_senses[at] && likeliest(found.found_senses[at]).slice(0, BESIDE);
    if (guesses) own.append(h("ol.suggestions", guesses.map((each) => h("li", brief(each, found.to, standing)))));
    return own;
  };
  const edit = h("a", { href: address("/browse", { lang: found.from, word: found.word }) }, "move them to senses of their own");
  return [
    h("p.quiet", `Its pictures show ${found.found_senses.length} different things. To keep them apart in the dictionary, `, edit, "."),
    h("div.found", found.senses.map(card)),
  ];
}

/** The method's own translations, and any glosses beside them. The likelier list comes first. */
function lists(found, standing, scope, before) {
  const language = languageName(found.to);
  const list = (guesses, first) => {
    const areGlosses = guesses[0].gloss;
    return h(
      "section",
      h("h3.label", areGlosses ? `${language} glosses` : `In ${language}`, scope),
      areGlosses && h("p.quiet", "Words from a list, chosen for what the pictures show."),
      first && before,
      h("ol.translations", guesses.map((each, at) => line(found, each, at, standing, first && !scope))),
    );
  };
  const both = [found.translations, found.glosses.slice(0, BESIDE)].filter((each) => each.length);
  if (!both.length) return [before, notice("search", `No ${language} word is that concrete`, h("p", "Move the slider to the left."))];
  return both.sort((a, b) => b[0].confidence - a[0].confidence).map((each, at) => list(each, at === 0));
}

function line(found, each, at, standing, leads) {
  const stat = (name, value, bar) => h("span.stat", h("small", name), h("span", value), bar);
  const start = [h("span.rank", at + 1), named(each, found.to, standing)];
  const stats = h(
    "span.stats",
    stat("Confidence", figure(each.confidence), meter(each.confidence)),
    !each.gloss && stat("Score", figure(each.score, 3)),
    stat("Concreteness", rating(each.concreteness)),
  );
  if (each.gloss) return h("li", h("div.card.line", { tabindex: -1 }, start, stats));
  const summary = h("summary.line", start, words.matchedPictures(found.evidence[at], found.to, 3), stats, icon("down"));
  const open = () => details.children.length > 1 || details.append(evidence(found, at));
  const details = h("details.card", { open: leads && at === 0, ontoggle: open }, summary);
  if (details.open) open();
  return h("li", details);
}
