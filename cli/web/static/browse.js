// A language's words.

import { address, get } from "./api.js";
import { counted, field, fill, h, icon, number, rating } from "./dom.js";
import { entries } from "./entry.js";
import { entitle, go, languageName, languageSelect, pairOf, refreshSite, remember, select, site } from "./site.js";
import { announce, notice, region } from "./states.js";
import { concretenessMeter, unknownWord, wordCard } from "./words.js";

const PAGE = 48;
const PAUSE_MS = 150;
const ORDERS = [
  ["concrete", "Most concrete"],
  ["abstract", "Most abstract"],
  ["health", "Least healthy"],
  ["alphabetical", "Spelling"],
];
// An entry is built afresh after a dialog, and the keyboard carries on from the same button.
let lastPressed;

export function mount(main, leaving) {
  let timer;
  leaving.addEventListener("abort", () => clearTimeout(timer));
  const list = (options) => go("/browse", { lang: language.value, order: order.value, containing: filter.value }, options);
  const language = languageSelect(() => {
    filter.value = "";
    remember({ from: language.value });
    list();
  });
  const order = select(ORDERS, () => list());
  const typed = () => {
    clearTimeout(timer);
    timer = setTimeout(list, PAUSE_MS, { replace: true });
  };
  const filter = h("input", { type: "search", dir: "auto", placeholder: "Part of a word", oninput: typed });
  const search = h("div.card.search", h("div.row.filters", field("Language", language), field("Order", order), field("Containing", filter)));
  const results = region(leaving);
  fill(main, h("h1.hidden", "Browse the words"), search, results.element);

  return async ({ lang = pairOf({}).from, order: asked, containing = "", page = 1, word }) => {
    const [by] = ORDERS.find(([name]) => name === asked) ?? ORDERS[0];
    clearTimeout(timer);
    search.hidden = Boolean(word);
    [language.value, order.value, filter.value] = [lang, by, containing];
    entitle(word ?? `${languageName(lang)} words`);
    const place = { lang, order: by, containing, page: Math.min(Math.max(1, parseInt(page) || 1), 1e9) };
    await results.load((signal) => (word ? entry(word, place, signal) : gallery(place, signal)));
    if (lastPressed) ([...main.querySelectorAll("button")].find((each) => each.textContent === lastPressed) ?? main).focus();
    lastPressed = null;
  };
}

async function gallery(place, signal) {
  const { page, ...asked } = place;
  const offset = (page - 1) * PAGE;
  const { total, words } = await get("words", { ...asked, offset, k: PAGE }, signal);
  if (total && !words.length) return gallery({ ...place, page: Math.ceil(total / PAGE) }, signal);
  announce(counted(total, "word"));
  if (!words.length) {
    const all = h("a.button", { href: address("/browse", { lang: place.lang }) }, "Show all words");
    return notice("search", "No word has that in it", all);
  }
  const turn = (step, ...label) => h("a.button", { href: address("/browse", { ...place, page: page + step }) }, label);
  const card = (each) =>
    wordCard(
      place.lang,
      each,
      address("/browse", { ...place, word: each.word }),
      each.images > 0 && h("span.rating", { title: "Concreteness" }, concretenessMeter(each.concreteness), rating(each.concreteness)),
      h("small", counted(each.images, "picture"), each.senses > 1 && ` · ${each.senses} senses`),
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

async function entry(word, place, signal) {
  const changed = async (shown, pressed) => {
    if (!shown) await refreshSite().catch(() => {});
    // The reader may have gone elsewhere while a dialog was open.
    if (signal.aborted) return;
    if (!site.languages.some(({ lang }) => lang === place.lang) && !shown) return go("/add", { lang: place.lang }, { replace: true });
    lastPressed = pressed.textContent;
    go("/browse", { ...place, word: shown }, { replace: true });
  };
  const found = entries(word, place.lang, address("/browse", place), changed, signal);
  return found.catch((error) => unknownWord(error, word, place.lang, "/browse", { lang: place.lang }));
}
