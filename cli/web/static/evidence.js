// A word's pictures in groups that look alike, and the pictures that they matched.

import { button, figure, h, term } from "./dom.js";
import { lookupAddress } from "./lookup-settings.js";
import { pictureButton } from "./pictures.js";

const PICTURES_IN_VIEW = 11;
const MATCHES_IN_VIEW = 4;

/** A group is a sense only beside another. In an entry's sense `within` they are "2a" and "2b". */
export function groupName({ senses, within }, at) {
  if (!senses[at].coherent) return h("span.sense", senses.length > 1 ? "Strays" : "Unrelated");
  if (senses.filter((each) => each.coherent).length < 2) return h("span.sense.sense-1", "Alike");
  return h(`span.sense.sense-${at + 1}`, `Sense ${within ? within + String.fromCharCode(97 + at) : at + 1}`);
}

export function groupPictures(found, at) {
  const picture = (image) => pictureButton(found.from, found.word, image.content_hash);
  return shortened("div.pictures", found.senses[at].images, PICTURES_IN_VIEW, picture);
}

export function evidence(found, at) {
  const { from, to } = found;
  const { translation: word, senses } = found.evidence[at];
  if (!senses.length) return h("div.evidence", h("p.quiet", "There are no pictures to compare."));
  const match = ({ image, nearest, cosine }) =>
    h(
      "div.match",
      pictureButton(from, found.word, image.content_hash),
      h("span.cosine", h("span.hidden", "cosine "), figure(cosine)),
      pictureButton(to, word, nearest.content_hash),
    );
  const group = ({ avgmax, matches }, own) => [
    senses.length > 1 && h("p.caption", groupName(found, own), h("span", `mean cosine ${figure(avgmax)}`)),
    shortened("div.matches", matches, MATCHES_IN_VIEW, match),
  ];
  return h(
    "div.evidence",
    senses.map(group),
    h(
      "p.footnote",
      h("span", "Each ", term(found.word, from), " picture beside the nearest ", term(word, to),
        ` one, with their cosine. AvgMax: ${figure(found.translations[at].avgmax, 3)}.`),
      h("a", { href: lookupAddress({ word, from: to, to: from }) }, "Translate it back"),
    ),
  );
}

/** The first few items, and a button for the rest. */
function shortened(spec, items, limit, build) {
  if (items.length <= limit) return h(spec, items.map(build));
  const showAll = () => {
    const rest = items.slice(limit).map(build);
    more.replaceWith(...rest);
    (rest[0].querySelector("button") ?? rest[0]).focus();
  };
  const more = button(".rest", showAll, `+${items.length - limit}`, h("span.hidden", " more"));
  return h(spec, items.slice(0, limit).map(build), more);
}
