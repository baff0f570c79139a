// A word's translations, and the pictures that led to them.

import { address, get } from "./api.js";
import { completion } from "./completion.js";
import { button, counted, field, figure, fill, h, icon, meter, term } from "./dom.js";
import { pictureButton } from "./pictures.js";
import { entitle, go, languageName, pairOf, pairPicker, select } from "./site.js";
import { announce, notice, region } from "./states.js";
import * as words from "./words.js";

const DEFAULTS = { method: null, min_concreteness: "1", k: "10" };
const MOST_RESULTS = 50;
const PICTURES_IN_VIEW = 11;
const MATCHES_IN_VIEW = 4;

export function mount(main, leaving) {
  let asked = {};
  let best;
  let methods = [];
  const usualMethod = () => methods.find((each) => each.default)?.name;
  const ask = (changes, options) => {
    const next = Object.entries({ ...asked, ...changes }).filter(([name, value]) => DEFAULTS[name] !== value);
    go("/", Object.fromEntries(next), options);
  };

  const pair = pairPicker((chosen, swapped) => {
    const typed = box.input.value.trim();
    // A word that was found belongs to its language. Any other may be waiting for the right one.
    const leftBehind = best && typed === asked.word && chosen.from !== asked.from;
    ask({ ...chosen, word: leftBehind ? (swapped ? best : null) : typed });
  });
  const box = completion({ label: "Word", language: () => asked.from, choose: (word) => ask({ word, k: null }) });
  const method = select([], () => ask({ method: method.value === usualMethod() ? null : method.value }));
  const least = h("output", { "aria-hidden": "true" });
  const showLeast = () => fill(least, slider.value === "1" ? "any" : `${figure(Number(slider.value), 1)} or more`);
  const slider = h("input", {
    type: "range",
    min: 1,
    max: 5,
    step: 0.1,
    oninput: showLeast,
    onchange: () => ask({ min_concreteness: slider.value }, { replace: true }),
  });
  const results = region(leaving);
  const search = button(".primary", box.submit, icon("search"), h("span", "Translate"));
  fill(
    main,
    h("h1.hidden", "Look up a word"),
    h(
      "div.card.search",
      { role: "search" },
      h("div.row", pair.element, h("div.query", box.element, search)),
      h("div.row.settings", field("Method", method), h("div.slider", field("Concreteness", slider), least)),
    ),
    results.element,
  );

  function offerMethods(choices) {
    methods = choices;
    const chosen = asked.method ?? usualMethod();
    const unlisted = chosen && !choices.some((each) => each.name === chosen) ? [{ name: chosen, label: chosen }] : [];
    fill(method, [...choices, ...unlisted].map(({ name, label }) => h("option", { value: name }, label)));
    method.value = chosen;
  }

  async function lookUp(signal) {
    const { word, from, to } = asked;
    const least = asked.min_concreteness === DEFAULTS.min_concreteness ? null : asked.min_concreteness;
    const standing = get("standing", { word, from, to }, signal).catch(() => null);
    try {
      const found = await get("translate", { ...asked, min_concreteness: least, explain: true }, signal);
      best = found.translations[0]?.word;
      pair.set(found);
      const doubt = found.translations[0]?.doubtful ? " (doubtful)" : "";
      announce(best ? `${word}: ${best}${doubt}, and ${counted(found.translations.length - 1, "other")}` : "No translation");
      const full = found.translations.length >= asked.k && asked.k < MOST_RESULTS;
      const more = full && button(".more", () => ask({ k: Number(asked.k) + 10 }, { replace: true }), "More translations");
      return result(found, await standing, more);
    } catch (error) {
      return words.unknownWord(error, word, from, "/", { from, to });
    }
  }

  return async (parameters) => {
    const { word = null, ...given } = parameters;
    const firstNew = document.activeElement.matches(".more") ? Number(asked.k) : -1;
    const settings = Object.entries(DEFAULTS).map(([name, usual]) => [name, given[name] ?? usual]);
    asked = { word, ...pairOf(given), ...Object.fromEntries(settings) };
    // The address must name both languages, so that it gives others the same result.
    if (word) history.replaceState(null, "", address("/", { ...parameters, from: asked.from, to: asked.to }));
    best = null;
    pair.set(asked);
    Object.assign(box.input, { value: word ?? "", lang: asked.from, placeholder: `A word in ${languageName(asked.from)}` });
    slider.value = asked.min_concreteness;
    showLeast();
    offerMethods(methods);
    get("method-choices", { from: asked.from, to: asked.to }, leaving).then(offerMethods, () => {});
    entitle(word ? `${word} in ${languageName(asked.to)}` : "Look up");
    if (!word && document.activeElement === main) box.input.focus();
    await results.load(word ? lookUp : (signal) => welcome(asked, signal), word ? "Comparing pictures…" : undefined);
    results.element.querySelectorAll("summary")[firstNew]?.focus();
  };
}

async function welcome({ from, to }, signal) {
  const page = await get("words", { lang: from, order: "concrete", k: 12 }, signal);
  const card = (each) => words.wordCard(from, each, address("/", { word: each.word, from, to }));
  return [
    h(
      "div.welcome",
      h("h2", "Translate through pictures"),
      h("p", `Pictolex translates a word by comparing its pictures with those of every ${languageName(to)} word. `,
        `Type one of ${counted(page.total, `${languageName(from)} word`)}, or start with these.`),
    ),
    h("ul.gallery", page.words.map(card)),
  ];
}

function result(found, standing, more) {
  const { from, to, matched, senses, translations } = found;
  const word = matched[0] ?? found.word;
  const actions = matched.length > 0 && [
    h("a.button", { href: address("/browse", { lang: from, word }) }, "Sources"),
    h("a.button", { href: address("/review", { word, from, to }) }, "Review"),
  ];
  const added = standing?.accepted.filter((other) => !translations.some((each) => each.word === other)) ?? [];
  const list = translations.length
    ? h("ol.translations", translations.map((_, at) => translation(found, at, standing)))
    : notice("search", `No ${languageName(to)} word is that concrete`, h("p", "Move the slider to the left."));
  return [
    words.headword(matched.join(" · ") || word, from, found, actions),
    h(
      "div.result",
      h(
        "section",
        h("h3.label", `In ${languageName(to)}`),
        added.map((other) => h("p.card.added", h("strong", term(other, to)), words.verdictBadge("accepted"))),
        !standing?.accepted.length && words.doubtNotice(found),
        list,
        more,
      ),
      senses.length > 0 && h("section.senses", h("h3.label", "Its pictures"), senses.map((_, at) => sense(found, at))),
    ),
  ];
}

function senseName({ senses }, at) {
  const name = senses[at].coherent ? `Sense ${at + 1}` : "Strays";
  return senses.length > 1 && h(`span.sense${senses[at].coherent ? `.sense-${at + 1}` : ""}`, name);
}

function sense(found, at) {
  const { images, coherent } = found.senses[at];
  const pictured = found.evidence.filter((each) => each.senses.length);
  const [closest] = pictured.sort((a, b) => b.senses[at].avgmax - a.senses[at].avgmax);
  const likeness = coherent ? closest && ["closest listed: ", h("strong", term(closest.translation, found.to))] : "like no others";
  const picture = (image) => pictureButton(found.from, found.word, image.content_hash);
  return h(
    "div.card",
    found.senses.length > 1 && h("p.caption", senseName(found, at), h("span", likeness)),
    shortened("div.pictures", images, PICTURES_IN_VIEW, picture),
  );
}

function translation(found, at, standing) {
  const each = found.translations[at];
  const verdict = words.translationVerdict(standing, each.word) ?? (each.doubtful && "doubtful");
  const stat = (name, value, bar) => h("span.stat", h("small", name), h("span", value), bar);
  const summary = h(
    "summary",
    h("span.rank", at + 1),
    h("span.name", h("strong", term(each.word, found.to)), words.verdictBadge(verdict)),
    words.matchedPictures(found.evidence[at], found.to, 3),
    h(
      "span.stats",
      stat("Confidence", figure(each.confidence), meter(each.confidence)),
      stat("Score", figure(each.score, 3)),
      stat("Concreteness", figure(each.concreteness, 1)),
    ),
    icon("down"),
  );
  const open = () => details.children.length > 1 || details.append(evidence(found, at));
  const details = h("details.card", { open: at === 0, ontoggle: open }, summary);
  if (at === 0) open();
  return h("li", details);
}

function evidence(found, at) {
  const { from, to } = found;
  const { translation: word, senses } = found.evidence[at];
  if (!senses.length) return h("div.evidence", h("p.quiet", "There are no pictures to compare."));
  const match = ({ image, nearest, cosine }) =>
    h(
      "div.match",
      pictureButton(from, found.word, image.content_hash),
      h("span.cosine", h("span.hidden", "cosine "), figure(cosine)),
      pictureButton(to, word, nearest.content_hash),
    );
  const group = ({ avgmax, matches }, own) => [
    senses.length > 1 && h("p.caption", senseName(found, own), h("span", `mean cosine ${figure(avgmax)}`)),
    shortened("div.matches", matches, MATCHES_IN_VIEW, match),
  ];
  return h(
    "div.evidence",
    senses.map(group),
    h(
      "p.footnote",
      h("span", "Each ", term(found.word, from), " picture beside the nearest ", term(word, to),
        ` one, with their cosine. AvgMax: ${figure(found.translations[at].avgmax, 3)}.`),
      h("a", { href: address("/", { word, from: to, to: from }) }, "Translate it back"),
    ),
  );
}

/** The first few items, and a button for the rest. */
function shortened(spec, items, limit, build) {
  if (items.length <= limit) return h(spec, items.map(build));
  const showAll = () => {
    const rest = items.slice(limit).map(build);
    more.replaceWith(...rest);
    (rest[0].querySelector("button") ?? rest[0]).focus();
  };
  const more = button(".rest", showAll, `+${items.length - limit}`, h("span.hidden", " more"));
  return h(spec, items.slice(0, limit).map(build), more);
}
