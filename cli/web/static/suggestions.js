// What has just been added, with its suggested translations.

import { address, get } from "./api.js";
import { counted, fill, h, number, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { languageName, pairOf, refreshSite } from "./site.js";
import { announce, region } from "./states.js";
import { brief, likeliest, parts, spoken } from "./translations.js";
import { senseTitle, verdictBadge } from "./words.js";

const SUGGESTED = 5;
const PICTURES_SHOWN = 6;
const WORDS_SHOWN = 8;

/** `next` is the box for the next word. */
export function showAddedWord(outcome, { lang, word, sense, is_new, pictures, pruned }, next) {
  const heading = [is_new ? "Added “" : "Added to “", term(word, lang), "”"];
  const details = [
    pictures.length > 0 && h("div.strip", pictures.slice(0, PICTURES_SHOWN).map((each) => thumbnail(lang, word, each))),
    pruned > 0 && h("p.left-out", `${counted(pruned, "photograph")} stayed out, having been judged bad and removed before.`),
  ];
  const links = [
    h("a.button", { href: address("/review", { word, from: lang }) }, "Review"),
    h("a.button", { href: address("/browse", { lang, word }) }, "Edit"),
  ];
  show(outcome, lang, heading, details, links, async (pair, signal) => {
    const senses = await get("senses", { word, ...pair, k: SUGGESTED }, signal);
    const own = senses.find((each) => each.sense?.id === sense) ?? senses[0];
    announce(`Added. ${own.lookup ? spoken([own]) : ""}`);
    return [senses.length > 1 && h("p.quiet", senseTitle(own.sense)), suggestions(own, pair.to)];
  });
  // A phone's keyboard would hide the suggestions.
  if (matchMedia("(hover: hover)").matches) next.focus({ preventScroll: true });
}

function suggestions({ lookup, standing }, to) {
  const accepted = standing.accepted.map((word) => h("p.name", h("strong", term(word, to)), verdictBadge("accepted")));
  if (!lookup) return [accepted, h("p.quiet", "With a photograph, it would get suggestions.")];
  const several = lookup.found_senses.length > 0;
  const rows = (part) => {
    const guesses = likeliest(part).slice(0, several ? 2 : SUGGESTED);
    const row = (each) => h("li", several && thumbnail(lookup.from, lookup.word, part.pictures[0]), brief(each, to, standing));
    return guesses.map(row);
  };
  return [
    accepted.filter((_, at) => !likeliest(lookup).some(({ word }) => word === standing.accepted[at])),
    h("h3.label", `Suggested in ${languageName(to)}`),
    several && h("p.quiet", `Its pictures show ${lookup.found_senses.length} different things.`),
    h("ol.suggestions", parts(lookup).map(rows)),
  ];
}

export function showAddedFolder(outcome, { lang, added, already, leftOut, words }) {
  const heading = `Added ${counted(added, "photograph")}`;
  const details = [already > 0 && h("p.quiet", `${number(already)} had been added before.`), leftOutList(leftOut, "left out")];
  const links = [
    h("a.button.primary", { href: address("/review", { from: lang }) }, "Review the words"),
    h("a.button", { href: address("/browse", { lang, order: "alphabetical" }) }, "Browse"),
  ];
  show(outcome, lang, heading, details, links, async (pair, signal) => {
    const row = async (word) => {
      const senses = await get("senses", { word, ...pair, k: 1 }, signal).catch((error) => {
        // None of its files could be used.
        if (error.code !== "unknown_word") throw error;
      });
      const own = senses?.find((each) => each.lookup);
      const [best] = own ? likeliest(own.lookup) : [];
      const link = h("a", { href: address("/", { word, ...pair }) }, term(word, lang));
      return best && h("li", thumbnail(lang, word, own.sense.pictures[0]), link, brief(best, pair.to, own.standing));
    };
    const rows = added + already > 0 ? await Promise.all(words.slice(0, WORDS_SHOWN).map(row)) : [];
    announce(heading);
    const scope = words.length > WORDS_SHOWN ? `, for the first ${WORDS_SHOWN} of ${number(words.length)} words` : "";
    return rows.some(Boolean) && [h("h3.label", `Suggested in ${languageName(pair.to)}${scope}`), h("ol.suggestions", rows)];
  });
}

/** `files` are pairs of a name and a cause. */
export const leftOutList = (files, fate) =>
  files.length > 0 &&
  h(
    "details.left-out",
    { open: files.length <= 3 },
    h("summary", `${counted(files.length, "file")} ${fate}`),
    h("dl", files.map(([name, cause]) => [h("dt", h("bdi", name)), h("dd", cause)])),
  );

function show(outcome, lang, heading, details, links, build) {
  const results = region(new AbortController().signal);
  const title = h("h2", { tabindex: -1 }, heading);
  fill(outcome, h("section.card.form", title, details, results.element, h("div.actions", links)));
  title.focus({ preventScroll: true });
  const reveal = () => outcome.scrollIntoView({ block: "nearest" });
  reveal();
  results.load((signal) => refreshSite(signal).then(() => build(pairOf({ from: lang }), signal)), "Finding suggestions…").then(reveal);
}
