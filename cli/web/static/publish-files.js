// The dictionary in each of its formats.

import * as api from "./api.js";
import { counted, h, icon, number } from "./dom.js";
import { working } from "./publish-parts.js";
import { flush, waiting } from "./review-outbox.js";
import { disputeLink } from "./review-team.js";
import { notice } from "./states.js";

const FORMATS = [
  ["html", "Picture dictionary", "Open it to print it, save it as PDF or share it."],
  ["anki", "Anki deck", "Flashcards in both directions."],
  ["lift", "LIFT", "For FieldWorks and WeSay, zipped with its pictures."],
  ["csv", "Spreadsheet", "Words, senses and translations as CSV."],
];

/** `prepared` resolves when whatever else the files depend on has been saved. */
export function downloads(pair, progress, prepared) {
  const { words, translated } = progress;
  const review = (style, label) => h(style, { href: api.address("/review", pair) }, label);
  const disputes = disputeLink(progress, pair);
  const disputed = disputes && h("p.quiet", disputes, ". A translation that reviewers disagree on is left out until it is settled.");
  if (!translated) {
    return notice("pen", "No translation has been accepted yet", h("p", "Accept a few, and they can be downloaded here."), disputed, review("a.button.primary", "Start reviewing"));
  }
  const get = (format) => prepared().then(() => download({ ...pair, format }));
  const card = ([format, name, use]) => h("li", working(".card.download", () => get(format), icon("download"), h("strong", name), h("span", use)));
  return [
    h("h2.label", `Accepted for ${number(translated)} of ${counted(words, "word")}`),
    h("ul.downloads", FORMATS.map(card)),
    h("p.quiet", "Every format holds the same words: those with an accepted translation. ", translated < words && [review("a", "Review the others"), " to add them."]),
    disputed,
  ];
}

async function download(asked) {
  await flush();
  if (waiting().length) throw new Error("Some of your decisions have not reached the server, and the file would lack them. Try again when they are saved.");
  const response = await api.request("dictionary", asked);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
