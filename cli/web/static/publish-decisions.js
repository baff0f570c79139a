// Every decision, with who made it.

import * as api from "./api.js";
import { h, number, term } from "./dom.js";
import { thumbnail } from "./pictures.js";
import { announce, working } from "./states.js";
import { verdictBadge } from "./words.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function decisions(pair, { reviews, page, pages }, changed) {
  const turn = (step, label) => h("a.button", { href: api.address("/publish", { ...pair, page: page + step }) }, label);
  return [
    h("h2.label", { tabindex: -1 }, "Decisions, latest first"),
    h("div.card", reviews.length ? h("ol", reviews.map((each) => row(each, pair, changed))) : h("p.quiet", "There are none yet.")),
    pages > 1 && h("div.actions.pages", page > 1 && turn(-1, "Later"), h("span.quiet", `Page ${number(page)} of ${number(pages)}`), page < pages && turn(1, "Earlier")),
  ];
}

/** One that is undone keeps its place, so that no other slides under the pointer. */
function row(each, pair, changed) {
  async function undo() {
    await api.post("reviews/withdraw", { request_id: each.id });
    const undone = h("span.undone", { tabindex: -1 }, "Undone");
    undoing.replaceWith(undone);
    undone.focus({ preventScroll: true });
    announce("Undone");
    changed();
  }
  const undoing = working("", undo, "Undo", h("span.hidden", ` ${each.word} ${each.translation} ${each.verdict}`));
  const href = api.address("/review", { word: each.word, sense: each.sense, ...pair });
  return h(
    "li",
    verdictBadge(each.verdict),
    h("span.subject", h("a", { href }, term(each.word, each.from)), subject(each)),
    h("small.signed", h("bdi", each.reviewer, each.settles && " (settled)"), h("time", { datetime: each.time }, TIME.format(new Date(each.time)))),
    undoing,
  );
}

function subject({ content_hash, word, from, to, translation, correction }) {
  if (content_hash) return thumbnail(from, word, content_hash, "a picture");
  return correction ? [h("s", term(translation, to)), term(correction, to)] : term(translation, to);
}
