// A language's words, and where each of a word's pictures came from.

import { address, get } from "./api.js";
import { counted, field, figure, fill, h, icon, number } from "./dom.js";
import { creditList, thumbnail } from "./pictures.js";
import { entitle, go, languageName, languageSelect, pairOf, select, site } from "./site.js";
import { announce, notice, region } from "./states.js";
import { concretenessMeter, headword, unknownWord, wordCard } from "./words.js";

const PAGE = 48;
const PAUSE_MS = 150;
const ORDERS = [
  ["concrete", "Most concrete"],
  ["abstract", "Most abstract"],
  ["health", "Least healthy"],
  ["alphabetical", "Spelling"],
];

export function mount(main, leaving) {
  let timer;
  leaving.addEventListener("abort", () => clearTimeout(timer));
  const list = (options) => go("/browse", { lang: language.value, order: order.value, containing: filter.value }, options);
  const language = languageSelect(() => {
    filter.value = "";
    list();
  });
  const order = select(ORDERS, () => list());
  const typed = () => {
    clearTimeout(timer);
    timer = setTimeout(list, PAUSE_MS, { replace: true });
  };
  const filter = h("input", { type: "search", dir: "auto", placeholder: "Part of a word", oninput: typed });
  const results = region(leaving);
  fill(
    main,
    h("h1.hidden", "Browse the words"),
    h("div.card.search", h("div.row.filters", field("Language", language), field("Order", order), field("Containing", filter))),
    results.element,
  );

  return ({ lang = pairOf({}).from, order: by = ORDERS[0][0], containing = "", page = 1, word }) => {
    [language.value, order.value, filter.value] = [lang, by, containing];
    entitle(word ?? `${languageName(lang)} words`);
    const place = { lang, order: by, containing, page: Math.max(1, parseInt(page) || 1) };
    results.load((signal) => (word ? sources(word, place, signal) : gallery(place, signal)));
  };
}

async function gallery(place, signal) {
  const { page, ...asked } = place;
  const offset = (page - 1) * PAGE;
  const { total, words } = await get("words", { ...asked, offset, k: PAGE }, signal);
  announce(counted(total, "word"));
  if (!words.length) {
    const all = h("a.button", { href: address("/browse", { lang: place.lang }) }, "Show all words");
    return notice("search", total ? "That page is past the last word" : "No word has that in it", all);
  }
  const turn = (step, ...label) => h("a.button", { href: address("/browse", { ...place, page: page + step }) }, label);
  const card = (each) =>
    wordCard(
      place.lang,
      each,
      address("/browse", { ...place, word: each.word }),
      h("span.rating", { title: "Concreteness" }, concretenessMeter(each.concreteness), figure(each.concreteness, 1)),
      h("small", counted(each.images, "picture")),
      place.order === "health" && flaws(each),
    );
  const range = `${number(offset + 1)}–${number(offset + words.length)} of ${counted(total, "word")}`;
  return [
    h("h2.label", range),
    place.order === "health" && h("p.quiet.legend", "A shared picture is in another language too, which flatters a translation between the two."),
    h("ul.gallery", words.map(card)),
    h(
      "nav.actions.pages",
      { "aria-label": "Pages" },
      page > 1 && turn(-1, icon("left"), "Previous"),
      offset + PAGE < total && turn(1, "Next", icon("right")),
    ),
  ];
}

function flaws({ images, near_duplicates, shared_images }) {
  const found = [
    images < site.few_images && "few pictures",
    near_duplicates > 0 && counted(near_duplicates, "near-duplicate"),
    shared_images > 0 && `${number(shared_images)} shared`,
  ].filter(Boolean);
  return h("span.flaws", found.length ? found.map((flaw) => h("span.badge.changed", flaw)) : h("span.badge.yes", "sound"));
}

async function sources(word, place, signal) {
  const { lang } = place;
  try {
    const [[entry], pictures] = await Promise.all(["word", "pictures"].map((path) => get(path, { word, lang }, signal)));
    const actions = [
      h("a.button", { href: address("/browse", place) }, icon("left"), "All words"),
      h("a.button", { href: address("/", { word, from: lang }) }, "Translate"),
      h("a.button", { href: address("/review", { word, from: lang }) }, "Review"),
    ];
    const source = (each) => h("li.card", thumbnail(lang, each.word, each.content_hash, each.word), creditList(each));
    return [headword(entry.word, lang, { ...entry, images: pictures.length }, actions), h("ul.sources", pictures.map(source))];
  } catch (error) {
    return unknownWord(error, word, lang, "/browse", { lang });
  }
}
