// Making and undoing this tab's decisions, and showing them before the server has them.

import { requestId } from "./api.js";
import { post, withdraw } from "./review-outbox.js";
import { reviewer } from "./review-storage.js";

const UNDO_DEPTH = 500;

const made = () => JSON.parse(sessionStorage.getItem("made") ?? "[]");
const remember = (decisions) => sessionStorage.setItem("made", JSON.stringify(decisions.slice(-UNDO_DEPTH)));
const alike = (a, b, ...fields) => fields.every((name) => a[name] === b[name]);

/** `place` is the `{ word, sense, from, to }` on screen, and `said` has the verdict. */
export function decide(place, said) {
  const { word, from } = place;
  const body = { ...(said.content_hash ? { word, lang: from } : place), ...said, reviewer: reviewer(), request_id: requestId() };
  post({ path: said.content_hash ? "reviews/pictures" : "reviews/translations", body });
  remember([...made(), { ...place, ...body }]);
}

/** Take back the latest decision, however often it was repeated, and return it. */
export function undo() {
  const decisions = made();
  const latest = decisions.at(-1);
  const subject = ["word", "sense", "from", "to", "translation", "content_hash", "reviewer"];
  const onIt = decisions.filter((each) => alike(each, latest, ...subject));
  const repeats = onIt.slice(1 + onIt.findLastIndex((each) => !alike(each, latest, "verdict", "correction", "settle")));
  repeats.forEach(withdraw);
  remember(decisions.filter((each) => !repeats.includes(each)));
  return latest;
}

/** A sense's `opinions` as they will be once the outbox's `letters` have arrived. */
export function foreseen(opinions, letters, place) {
  for (const { body, undoes } of letters) {
    const decision = undoes ?? body;
    const here = decision.content_hash ? decision.word === place.word && decision.lang === place.from : alike(decision, place, ...Object.keys(place));
    if (!here) continue;
    const said = opinionsOf(decision);
    const isOwn = (old, own) => alike(old, own, "translation", "content_hash", "reviewer");
    if (undoes) opinions = opinions.filter((old) => !said.some((own) => isOwn(old, own) && old.verdict === own.verdict));
    else {
      const earlier = decision.correction && opinions.find((old) => isOwn(old, said[0]) && old.verdict === "rejected");
      const gives = (old, own) => isOwn(old, own) || ((decision.settle || old.from_sheet) && alike(old, own, "translation", "content_hash") && old.verdict !== own.verdict);
      opinions = [...opinions.filter((old) => old.review_id !== earlier?.review_id && !said.some((own) => gives(old, own))), ...said];
    }
  }
  return opinions;
}

function opinionsOf({ translation = "", content_hash = "", correction, verdict, reviewer, request_id }) {
  const opinion = { translation, content_hash, verdict, reviewer, review_id: request_id, unsaved: true };
  if (!correction) return [opinion];
  return [{ ...opinion, verdict: "rejected" }, { ...opinion, translation: correction, verdict: "accepted" }];
}

/** What some opinions on one thing come to. */
export function verdictOf(opinions) {
  const verdicts = new Set(opinions.map((each) => each.verdict));
  return verdicts.size > 1 ? "disputed" : opinions[0]?.verdict;
}
