// A sense's pictures under review.

import { cursor, key, marked, settling, voices } from "./desk-parts.js";
import { button, fill, h, icon } from "./dom.js";
import { thumbnail } from "./pictures.js";

export function pictureTray({ word, from }, hashes, decide) {
  const tiles = hashes.map((hash, at) => {
    const tile = button(".picture", () => tile.focus(), thumbnail(from, word, hash, `Picture ${at + 1}`), h("span.mark"));
    tile.addEventListener("focus", () => (chosen.take(tile), showVoices()));
    return tile;
  });
  const chosen = cursor(() => tiles);
  const said = h("p.voices");
  const disputes = hashes.map(() => h("li.dispute", { hidden: true }));
  let opinions = [];

  const on = (at) => opinions.filter((each) => each.content_hash === hashes[at]);
  const showVoices = () => fill(said, on(chosen.at()).length > 0 && [`Picture ${chosen.at() + 1}: `, voices(on(chosen.at()))]);

  function judge(verdict) {
    decide({ verdict, content_hash: hashes[chosen.at()] });
    chosen.move(1);
  }

  function dispute(at) {
    const settle = (verdict) => (decide({ verdict, content_hash: hashes[at], settle: true }), tiles[at].focus());
    const about = h("p", h("strong", `Reviewers disagree on picture ${at + 1}. `), voices(on(at)), ".");
    return [thumbnail(from, word, hashes[at]), h("div", about, settling(`picture ${at + 1}`, ["good", "bad"], settle))];
  }

  function show(latest) {
    opinions = latest;
    tiles.forEach((tile, at) =>
      marked(tile, on(at), (verdict) => {
        disputes[at].hidden = verdict !== "disputed";
        fill(disputes[at], verdict === "disputed" && dispute(at));
      }),
    );
    chosen.draw();
    showVoices();
  }

  const actions = h(
    "div.actions",
    button(".yes", () => judge("good"), icon("check"), "Good", key("G")),
    button(".no", () => judge("bad"), icon("cross"), "Bad", key("B")),
    h("span.hint", key("←"), key("→"), "choose"),
  );
  return {
    element: h("section", h("h3.label", "Do these pictures suit it?"), h("div.card.tray", h("div.pictures", tiles), actions), said, h("ul", disputes)),
    show,
    keys: { ArrowLeft: () => chosen.move(-1), ArrowRight: () => chosen.move(1), g: () => judge("good"), b: () => judge("bad") },
  };
}
