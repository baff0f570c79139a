// The words for a picture.

import { ApiError, address, request } from "./api.js";
import { figure, fill, h, icon, term } from "./dom.js";
import { entitle, go, languageName, site } from "./site.js";
import { announce, failure, region } from "./states.js";

const WORDS_A_LANGUAGE = 5;
let picture;

/** Search for a file that was chosen, dropped or pasted, in whatever section. */
export function searchFor(file) {
  if (picture) URL.revokeObjectURL(picture.url);
  picture = { file, url: URL.createObjectURL(file) };
  go("/picture");
}

export function mount(main, leaving) {
  const limit = `${site.max_upload_bytes / 2 ** 20} MiB`;
  const chosen = () => {
    if (input.files.length) searchFor(input.files[0]);
    input.value = "";
  };
  const input = h("input.hidden", { type: "file", accept: "image/*,.heic,.heif", onchange: chosen });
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
  fill(main, h("header.title", h("h1", "Find the words for a picture"), h("p", "In every language of the index, at once.")), layout);
  entitle("By picture");

  async function search(signal) {
    const { file } = picture;
    if (file.size > site.max_upload_bytes) return failure(new Error(`That file is over the limit of ${limit}.`));
    try {
      const found = await request("reverse", { k: WORDS_A_LANGUAGE }, { method: "POST", body: file, signal });
      const { words } = await found.json();
      announce(`Best word: ${words[0]?.word}`);
      const codes = [...new Set(words.map((each) => each.lang))];
      return h("ul.languages", codes.map((lang) => language(lang, words.filter((each) => each.lang === lang))));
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
    results.load(search, "Looking at the picture. The first one waits for the model to load…");
  };
}

function language(lang, words) {
  const row = ({ word, score }) =>
    h("li", h("a", { href: address("/", { word, from: lang }) }, term(word, lang)), h("span", { title: "Cosine" }, figure(score)));
  return h("li.card", h("h2.label", languageName(lang)), h("ol", words.map(row)));
}
