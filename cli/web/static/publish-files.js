// The dictionary in each of its formats.

import * as api from "./api.js";
import { counted, fill, h, icon, number } from "./dom.js";
import { flush, waiting } from "./review-outbox.js";
import { disputeLink } from "./review-team.js";
import { notice, working } from "./states.js";

const FORMATS = [
  ["html", "Picture dictionary", "Open it to print it, save it as PDF or share it."],
  ["anki", "Anki deck", "Flashcards in both directions."],
  ["lift", "LIFT", "For FieldWorks and WeSay, zipped with its pictures."],
  ["csv", "Spreadsheet", "Words, senses and translations as CSV."],
  ["cldf", "CLDF", "For archives and linguists, as one zip file."],
];

/** `prepared` resolves when whatever else the files depend on has been saved. */
export function downloads(pair, prepared) {
  let progress;
  const [above, below] = [h("div"), h("div")];
  const guesses = h("input", { type: "checkbox", onchange: () => show(progress) });
  const get = (format) => prepared().then(() => download({ ...pair, format, guesses: guesses.checked }));
  const card = ([format, name, use]) => h("li", working(".card.download", () => get(format), icon("download"), h("strong", name), h("span", use)));
  const cards = h("ul.downloads", FORMATS.map(card));
  const review = (style, label) => h(style, { href: api.address("/review", pair) }, label);

  function show(latest) {
    const { words, translated } = (progress = latest);
    const disputes = disputeLink(progress, pair);
    const disputed = disputes && h("p.quiet", disputes, ". A translation that reviewers disagree on is left out until it is settled.");
    // They stay on the page, so that one which is being pressed is not lost.
    cards.hidden = !translated && !guesses.checked;
    if (cards.hidden) {
      fill(below);
      const why = h("p", "Accept a few, and they can be downloaded here.");
      return fill(above, notice("pen", "No translation has been accepted yet", why, disputed, review("a.button.primary", "Start reviewing")));
    }
    const held = `Every format holds the same words: those with an accepted translation${guesses.checked ? " or a confident guess" : ""}. `;
    const heading = h("h2.label", `Accepted for ${number(translated)} of ${counted(words, "word")}`);
    fill(above, heading);
    fill(below, h("p.quiet", held, translated < words && review("a", "Review the others")), disputed);
  }

  const option = h("label.guesses", guesses, "Also include confident guesses that nobody has reviewed. Doubtful ones stay out.");
  return { element: h("section", above, cards, below, option), show };
}

async function download(asked) {
  await flush();
  if (waiting().length) throw new Error("Some of your decisions have not reached the server, and the file would lack them. Try again when they are saved.");
  const response = await api.request("dictionary", asked);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
