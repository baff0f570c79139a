// What the review has come to: dictionaries to download, picture quality, and every decision.

import * as api from "./api.js";
import { button, counted, dialog, fill, h, icon, meter, number, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { entitle, go, languageName, pairOf, pairPicker } from "./site.js";
import { notice, region, toast } from "./states.js";
import { verdictBadge } from "./words.js";

const PAGE = 20;
const FORMATS = [
  ["html", "Picture dictionary", "One page to print or share, with picture credits."],
  ["anki", "Anki deck", "Flashcards in both directions."],
  ["lift", "LIFT", "For FieldWorks and WeSay, zipped with its pictures."],
  ["csv", "Spreadsheet", "Word pairs as CSV, also for evaluation and training."],
];
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function mount(main, leaving) {
  const picker = pairPicker((chosen) => go("/publish", chosen));
  const results = region(leaving);
  const title = h("div", h("h1", "Publish"), h("p", "Turn the accepted translations into a dictionary."));
  fill(main, h("header.title.split", title, picker.element), results.element);
  entitle("Publish");

  return (parameters) => {
    const pair = pairOf(parameters);
    const page = Math.max(1, parseInt(parameters.page) || 1);
    picker.set(pair);
    const load = () =>
      results.load(async (signal) => {
        const [progress, quality, reviews] = await Promise.all([
          api.get("progress", pair, signal),
          api.get("quality", { lang: pair.from }, signal),
          api.get("reviews", { ...pair, offset: (page - 1) * PAGE, k: PAGE + 1 }, signal),
        ]);
        const tables = h("div.tables", pictureQuality(pair.from, quality, reload), decisions(pair, reviews, page, reload));
        return [downloads(pair, progress), tables];
      });
    const reload = async () => (await load()) && results.element.querySelector(".decisions h2")?.focus({ preventScroll: true });
    load();
  };
}

/** A button that waits for its work, and says why if that fails. */
function working(spec, work, ...label) {
  const element = button(spec, async () => {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    await work().catch((error) => toast(error.message, { failed: true }));
    element.removeAttribute("aria-busy");
  }, label);
  return element;
}

function downloads(pair, { words, translated }) {
  if (!translated) {
    const start = h("a.button.primary", { href: api.address("/review", pair) }, "Start reviewing");
    return notice("pen", "No translation has been accepted yet", h("p", "Accept a few, and they can be downloaded here."), start);
  }
  const card = ([format, name, use]) =>
    h("li", working(".card.download", () => download({ ...pair, format }), icon("download"), h("strong", name), h("span", use)));
  return h(
    "section",
    h("h2.label", `Accepted for ${number(translated)} of ${counted(words, "word")}`),
    h("ul.downloads", FORMATS.map(card)),
    h("p.quiet", "To include unreviewed translations, run ", h("code", `engine lexicon --from ${pair.from} --to ${pair.to} -o dictionary.html`)),
  );
}

async function download(asked) {
  const response = await api.request("dictionary", asked);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

function pictureQuality(lang, { table, removable }, reload) {
  const row = ({ bucket, words, judged, share_good }) =>
    h(
      "tr",
      h("th", { scope: "row" }, bucket === "all" ? "All" : bucket.replace("-", "–")),
      h("td", number(words)),
      h("td", number(judged)),
      h("td", share_good == null ? "–" : h("span.rating", meter(share_good), `${Math.round(100 * share_good)}%`)),
    );
  const headings = ["Concreteness", "Words", "Judged", "Good"].map((name) => h("th", { scope: "col" }, name));
  const bad = counted(removable, "bad picture");

  async function prune() {
    const sure = await dialog("Remove pictures", (close) => [
      h("h2", `Remove ${bad}?`),
      h("p", "This cannot be undone, and a word that has no other picture goes too. The judgements stay in the table."),
      h("div.actions", button("", () => close(false), "Keep them"), button(".danger", () => close(true), "Remove")),
    ]);
    if (!sure) return;
    const removal = await api.post("prune", { lang });
    toast(`Removed ${counted(removal.images, "picture")} and ${counted(removal.words, "word")}.`);
    await reload();
  }

  return h(
    "section",
    h("h2.label", `Quality of the ${languageName(lang)} pictures`),
    h(
      "div.card",
      h("table", h("thead", h("tr", headings)), h("tbody", table.map(row))),
      removable > 0 && h("div.actions", working(".no", prune, `Remove ${bad} from the index`)),
    ),
  );
}

function decisions(pair, reviews, page, reload) {
  const subject = (each) => {
    if (each.content_hash) return thumbnail(each.from, each.word, each.content_hash, "a picture");
    const translation = term(each.translation, each.to);
    return each.correction ? [h("s", translation), term(each.correction, each.to)] : translation;
  };
  const row = (each) =>
    h(
      "li",
      verdictBadge(each.verdict),
      h("span.subject", h("a", { href: api.address("/review", { word: each.word, ...pair }) }, term(each.word, each.from)), subject(each)),
      h("time", { datetime: each.time }, TIME.format(new Date(each.time))),
      working("", () => api.undo(each.id).then(reload), "Undo", h("span.hidden", ` ${each.word} ${each.translation} ${each.verdict}`)),
    );
  const turn = (step, label) => h("a.button", { href: api.address("/publish", { ...pair, page: page + step }) }, label);
  return h(
    "section.decisions",
    h("h2.label", { tabindex: -1 }, "Decisions, latest first"),
    h("div.card", reviews.length ? h("ol", reviews.slice(0, PAGE).map(row)) : h("p.quiet", "There are none yet.")),
    h("div.actions.pages", page > 1 && turn(-1, "Later"), reviews.length > PAGE && turn(1, "Earlier")),
  );
}
