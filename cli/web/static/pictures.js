// Thumbnails, and the credits of those that are on the page.

import { post } from "./api.js";
import { button, dialog, fill, h, icon, term } from "./dom.js";

const CREDITS_A_REQUEST = 200;
const CREDITS_IN_VIEW = 6;
const shown = new WeakMap();
const known = new Map();
const keyOf = ({ lang, word, content_hash }) => JSON.stringify([lang, word, content_hash]);

/** An image that came as a vector has no picture, and gets a tile of its own colour. */
export function thumbnail(lang, word, content_hash, alt = "") {
  if (!content_hash) return h("span.thumbnail.blank", icon("picture"));
  const hue = parseInt(content_hash.slice(0, 4), 16) % 360;
  const image = h("img", {
    alt,
    loading: "lazy",
    src: `/api/thumbnails/${content_hash}`,
    onload: () => {
      frame.classList.toggle("scene", !isOnWhite(image));
      refreshCredits();
    },
    onerror: () => fill(frame, h("span.vector", { "--hue": hue, title: "No picture is stored" }, h("span.hidden", alt))),
  });
  const frame = h("span.thumbnail", image);
  shown.set(image, { lang, word, content_hash });
  return frame;
}

const SKETCH = 16;
const sketch = h("canvas", { width: SKETCH, height: SKETCH }).getContext("2d", { willReadFrequently: true });

/** A drawing on white wants a margin, and a photograph fills its tile. */
function isOnWhite(image) {
  sketch.drawImage(image, 0, 0, SKETCH, SKETCH);
  const corners = [0, SKETCH - 1].flatMap((x) => [0, SKETCH - 1].map((y) => sketch.getImageData(x, y, 1, 1).data));
  return corners.filter((colour) => Math.min(...colour) > 240).length > 1;
}

/** A thumbnail that opens its source and licence. */
export function pictureButton(lang, word, content_hash) {
  const open = async () => {
    const asked = { lang, word, content_hash };
    const credit = h("div");
    dialog("Picture", (close) => [
      h("div.enlarged", thumbnail(lang, word, content_hash, word)),
      h("h2", term(word, lang)),
      credit,
      h("div.actions", button("", close, "Close")),
    ]);
    await learn([asked]).then(
      () => fill(credit, creditList(known.get(keyOf(asked)) ?? {})),
      (error) => fill(credit, h("p", error.message)),
    );
  };
  return button(".picture", open, thumbnail(lang, word, content_hash, `A picture of ${word}: source and licence`));
}

/** An upload is known by its name and a digest, of which only the name means anything to a person. */
export const fileName = (origin) => origin.replace(/^upload:(.*?)(#[0-9a-f]{12})?$/s, "$1");

export function creditList({ origin, page_url, licence, author }) {
  const rows = [
    ["Source", origin && linked(fileName(origin), origin)],
    ["Licence", licence ? h("bdi", licence) : h("span.quiet", "Not recorded")],
    ["Author", author && h("bdi", author)],
    ["Page", page_url && linked(page_url, page_url)],
  ];
  return h("dl.credit", rows.map(([name, value]) => value && [h("dt", name), h("dd", value)]));
}

function linked(text, href) {
  if (!/^https?:\/\//i.test(href)) return h("bdi", text);
  return h("a", { href, target: "_blank", rel: "noopener noreferrer" }, h("bdi", text.replace(/^https?:\/\//i, "")));
}

async function learn(pictures) {
  const missing = [...new Map(pictures.map((each) => [keyOf(each), each]))].filter(([key]) => !known.has(key));
  for (let start = 0; start < missing.length; start += CREDITS_A_REQUEST) {
    const batch = missing.slice(start, start + CREDITS_A_REQUEST);
    const found = await post("credits", { pictures: batch.map(([, each]) => each) });
    for (const [key, asked] of batch) {
      // Where spellings were pooled, the picture's own word is not quite the one asked for.
      const same = found.filter((each) => each.lang === asked.lang && each.content_hash === asked.content_hash);
      known.set(key, same.find((each) => each.word === asked.word) ?? same[0]);
    }
  }
}

let timer;

export function refreshCredits() {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    await learn(onPage()).catch(() => {});
    const lines = new Map();
    for (const { author, licence, page_url } of onPage().map((each) => known.get(keyOf(each)) ?? {})) {
      if (!author && !licence) continue;
      const line = h("li", linked(author || "Unnamed author", page_url), licence && [" (", h("bdi", licence), ")"]);
      lines.set(line.textContent, line);
    }
    const all = [...lines.keys()].sort().map((text) => lines.get(text));
    const [first, rest] = [all.slice(0, CREDITS_IN_VIEW), all.slice(CREDITS_IN_VIEW)];
    fill(
      document.getElementById("credits"),
      first.length > 0 && ["Pictures, scaled down: ", h("ul", first)],
      rest.length > 0 && h("details", h("summary", `and ${rest.length} more`), h("ul", rest)),
    );
  }, 120);
}

function onPage() {
  const loaded = [...document.querySelectorAll("main img")].filter((image) => image.naturalWidth && shown.has(image));
  return loaded.map((image) => shown.get(image));
}
