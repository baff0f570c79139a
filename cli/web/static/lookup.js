// Looking up a word.

import { address, get } from "./api.js";
import { completion } from "./completion.js";
import { button, counted, field, figure, fill, h, icon } from "./dom.js";
import { ANY_CONCRETENESS, keepSettings, lookupAddress, threshold, withSettings } from "./lookup-settings.js";
import { restate } from "./navigation.js";
import { entitle, go, languageName, pairOf, pairPicker, select } from "./site.js";
import { announce, region, toast } from "./states.js";
import { spoken, translatedWords } from "./translations.js";
import { unknownWord, wordCard } from "./words.js";

const STEP = 10;
const MOST_RESULTS = 50;
const DEFAULTS = { method: null, min_concreteness: ANY_CONCRETENESS, k: String(STEP) };

export function mount(main, leaving) {
  let asked = {};
  // Of the word on show: its `best` pictured translation, whether it is `unknown`, and what it was `swappedFrom`.
  let known = {};
  let methods = [];
  const usualMethod = () => methods.find((each) => each.default)?.name;
  const typed = () => box.input.value.trim();
  const query = (changes) => Object.fromEntries(Object.entries({ ...asked, ...changes }).filter(([name, value]) => DEFAULTS[name] !== value));
  const ask = (changes, options) => go("/", query({ word: typed(), ...changes }), options);

  const pair = pairPicker((chosen, swapped) => {
    // A word belongs to its language. One that is unknown or only typed may be waiting for the right one.
    if (typed() !== (asked.word ?? "") || known.unknown || chosen.from === asked.from) return ask(chosen);
    const swappedFrom = asked.word;
    ask({ ...chosen, word: swapped ? (known.swappedFrom ?? known.best) : null });
    if (swapped) known.swappedFrom = swappedFrom;
  });
  const box = completion({ label: "Word", language: () => asked.from, choose: () => ask({ k: null }) });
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

  /** A method that came along from another pair of languages may not serve this one. */
  async function offerMethods(signal) {
    methods = await get("method-choices", { from: asked.from, to: asked.to }, signal);
    if (asked.method && !methods.some((each) => each.name === asked.method)) {
      toast(`These languages do not have the method “${asked.method}”, so their usual one is used.`);
      asked.method = null;
      keepSettings(asked);
      restate(address("/", query()));
    }
    fill(method, methods.map(({ name, label }) => h("option", { value: name }, label)));
    method.value = asked.method ?? usualMethod();
  }

  async function lookUp(signal) {
    const { word, from, to, k } = asked;
    try {
      const senses = await get("senses", { ...asked, min_concreteness: threshold(asked.min_concreteness) }, signal);
      const lookups = senses.map((each) => each.lookup).filter(Boolean);
      known.best = lookups[0]?.translations.find((each) => each.avgmax != null)?.word;
      // The address may have given the languages by name.
      const shown = { from: lookups[0]?.from ?? from, to: lookups[0]?.to ?? to };
      pair.set(shown);
      announce(spoken(senses));
      const full = k < MOST_RESULTS && lookups.some((each) => each.translations.length >= k);
      const further = () => ask({ word, k: Number(k) + STEP }, { replace: true });
      return [translatedWords(senses, shown), full && button(".more", further, "More translations")];
    } catch (error) {
      if (error.code === "unknown_word") known.unknown = true;
      return unknownWord(error, word, from, "/", withSettings({ from, to }));
    }
  }

  return async ({ word = null, ...given }) => {
    const firstNew = document.activeElement.matches(".more") ? Number(asked.k) : -1;
    // The slider brings whatever is in the address within its range.
    slider.value = Number(given.min_concreteness) || ANY_CONCRETENESS;
    const k = String(Math.min(Math.max(parseInt(given.k) || STEP, 1), MOST_RESULTS));
    asked = { word, ...pairOf(given), method: given.method ?? null, min_concreteness: slider.value, k };
    known = {};
    keepSettings(asked);
    // The address must name both languages, so that it gives others the same result.
    if (word) restate(address("/", query()));
    pair.set(asked);
    Object.assign(box.input, { value: word ?? "", lang: asked.from, placeholder: `A word in ${languageName(asked.from)}` });
    showLeast();
    entitle(word ? `${word} in ${languageName(asked.to)}` : "Look up");
    if (!word && document.activeElement === main) box.input.focus({ preventScroll: true });
    const build = (signal) => offerMethods(signal).then(() => (word ? lookUp(signal) : welcome(asked, signal)));
    await results.load(build, word ? "Comparing pictures…" : undefined);
    results.element.querySelectorAll(".translations .line")[firstNew]?.focus();
  };
}

async function welcome({ from, to }, signal) {
  const page = await get("words", { lang: from, order: "concrete", k: 12 }, signal);
  const card = (each) => wordCard(from, each, lookupAddress({ word: each.word, from, to }));
  return [
    h(
      "div.welcome",
      h("h2", "Translate through pictures"),
      h("p", `Pictolex translates a word by finding the ${languageName(to)} words that fit its pictures. `,
        `Type one of ${counted(page.total, `${languageName(from)} word`)}, or start with these.`),
    ),
    h("ul.gallery", page.words.map(card)),
  ];
}
