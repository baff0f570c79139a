// The words for a picture.

import { ApiError, upload } from "./api.js";
import { figure, fill, h, icon, term } from "./dom.js";
import { PICTURES } from "./files.js";
import { lookupAddress } from "./lookup-settings.js";
import { sizeLimit } from "./sending.js";
import { entitle, go, languageName, site } from "./site.js";
import { announce, failure, region } from "./states.js";
import { verdictBadge } from "./words.js";

const WORDS_A_LANGUAGE = 5;
let picture;

/** Search for a file that was chosen, dropped or pasted, in whatever section. */
export function searchFor(file) {
  if (picture) URL.revokeObjectURL(picture.url);
  picture = { file, url: URL.createObjectURL(file) };
  go("/picture");
}

export function mount(main, leaving) {
  const limit = sizeLimit();
  const chosen = () => {
    if (input.files.length) searchFor(input.files[0]);
    input.value = "";
  };
  const input = h("input.hidden", { type: "file", accept: PICTURES, onchange: chosen });
  const preview = h("span.preview");
  const zone = h(
    "label.dropzone",
    input,
    preview,
    h("strong", "Drop, paste or choose a picture"),
    h("span.quiet", `JPEG, PNG, WebP, HEIC and others, up to ${limit}. It is not stored.`),
  );
  const results = region(leaving);
  const layout = h("div.reverse", zone, results.element);
  fill(main, h("header.title", h("h1", "Find the words for a picture"), h("p", "In every language of the index, and as English glosses.")), layout);
  entitle("By picture");

  async function search(signal) {
    const { file } = picture;
    if (file.size > site.max_upload_bytes) return failure(new Error(`That file is over the limit of ${limit}.`));
    try {
      const { words, glosses } = await upload("reverse", { k: WORDS_A_LANGUAGE }, file, signal);
      announce([words[0] && `Best word: ${words[0].word}.`, glosses[0] && `Best gloss: ${glosses[0].word}.`].filter(Boolean).join(" "));
      const cards = (found) => [...new Set(found.map((each) => each.lang))].map((lang) => language(lang, found.filter((each) => each.lang === lang)));
      return h("ul.languages", cards(glosses), cards(words));
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "unreadable_image") throw error;
      return failure(new Error(`That file cannot be used: ${error.message}.`));
    }
  }

  return () => {
    layout.classList.toggle("answered", Boolean(picture));
    const blank = () => fill(preview, icon("picture"));
    if (!picture) return blank();
    fill(preview, h("img", { src: picture.url, alt: "Your picture", onerror: blank }));
    return results.load(search, "Looking at the picture. The first one waits for the model to load…");
  };
}

function language(lang, words) {
  const pictured = ({ word, score }) =>
    h("li", h("a", { href: lookupAddress({ word, from: lang }) }, term(word, lang)), h("span", { title: "Cosine" }, figure(score)));
  const glossed = ({ word, confidence, doubtful }, at) =>
    h("li", h("p.name", term(word, lang), at === 0 && doubtful && verdictBadge("doubtful")), h("span", { title: "Confidence" }, figure(confidence)));
  const [title, row, measure] = words[0].gloss ? [" glosses", glossed, "confidence"] : ["", pictured, "likeness"];
  return h("li.card", h("div.split", h("h2.label", languageName(lang), title), h("small", measure)), h("ol", words.map(row)));
}
