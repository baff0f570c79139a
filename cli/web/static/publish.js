// What the review has come to: dictionaries to download, picture quality, and every decision.

import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { restate } from "./navigation.js";
import { bookForm } from "./publish-book.js";
import { decisions } from "./publish-decisions.js";
import { downloads } from "./publish-files.js";
import { pictureQuality } from "./publish-pictures.js";
import { ignoreDoubleClicks } from "./review-keys.js";
import { flush } from "./review-outbox.js";
import { refusals, savingSign } from "./review-saving.js";
import { entitle, go, languageName, pairOf, pairPicker, refreshSite } from "./site.js";
import { region, toast } from "./states.js";

export function mount(main, leaving) {
  const picker = pairPicker((chosen) => go("/publish", chosen));
  const results = region(leaving);
  const title = h("div", h("h1", "Publish"), h("p", "Turn the accepted translations into a dictionary."));
  fill(main, h("header.title.split", title, picker.element), h("div.unsaved", savingSign(leaving)), refusals(leaving), results.element);
  entitle("Publish");
  ignoreDoubleClicks(leaving);

  async function showNames() {
    await refreshSite();
    for (const option of picker.element.querySelectorAll("option")) option.textContent = languageName(option.value);
  }

  return async (parameters) => {
    const pair = pairOf(parameters);
    const page = Math.min(Math.max(1, parseInt(parameters.page) || 1), Number.MAX_SAFE_INTEGER);
    picker.set(pair);
    const shown = await results.load((signal) => build(pair, page, showNames, signal));
    if (shown && parameters.page) results.element.querySelector(".decisions h2")?.focus();
  };
}

async function build(pair, page, showNames, signal) {
  const book = bookForm(pair, () => showNames().then(recount, () => {}));
  const files = downloads(pair, book.saved);
  const pictures = h("section");

  async function count() {
    const [progress, quality] = await Promise.all([api.get("progress", pair, signal), api.get("quality", { lang: pair.from }, signal)]);
    const focused = pictures.contains(document.activeElement);
    files.show(progress);
    fill(pictures, pictureQuality(pair.from, quality, recount));
    if (focused) (pictures.querySelector("button") ?? pictures.querySelector("h2")).focus({ preventScroll: true });
  }
  const recount = () => count().catch((error) => signal.aborted || toast(error.message, { failed: true }));

  await flush();
  const [listed] = await Promise.all([api.get("decisions", { ...pair, page }, signal), count(), book.load(signal)]);
  if (listed.page !== page) restate(api.address("/publish", { ...pair, page: listed.page }));
  return [book.element, files.element, h("div.tables", pictures, h("section.decisions", decisions(pair, listed, recount)))];
}
