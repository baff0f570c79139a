// Going through the words, with others or alone.

import * as api from "./api.js";
import { completion } from "./completion.js";
import { key } from "./desk-parts.js";
import { desk } from "./desk.js";
import { button, fill, h, icon } from "./dom.js";
import { restate } from "./navigation.js";
import * as decisions from "./review-decisions.js";
import { ignoreDoubleClicks, keyboard } from "./review-keys.js";
import { flush } from "./review-outbox.js";
import { described, refusals, savingSign } from "./review-saving.js";
import { reviewer, seat } from "./review-storage.js";
import { nameField, nothingNext, progressLine } from "./review-team.js";
import { watcher } from "./review-watch.js";
import { entitle, go, pairOf, pairPicker } from "./site.js";
import { announce, region, toast } from "./states.js";
import { unknownWord } from "./words.js";

// Slower clicks are meant: Good, Good, Good.
const DOUBLE_CLICK_MS = 350;

export function mount(main, leaving) {
  let asked = {};
  let pair = {};
  let current = null;
  let trail = [];
  // What to do on hearing from the server while no word is shown.
  let retry = null;

  const open = (place, options) => go("/review", { ...place, ...pair }, options);
  const again = () => open(asked, { replace: true });
  const picker = pairPicker((chosen) => go("/review", chosen));
  const box = completion({ label: "Go to a word", language: () => pair.from, choose: (word) => ((box.input.value = ""), open({ word })) });
  const progress = h("div.progress");
  const results = region(leaving);
  const onward = h("span", "Next word");
  const controls = h(
    "div.actions.controls",
    button("", previous, icon("left"), "Back", key("P")),
    button("", undo, icon("undo"), "Undo", key("U")),
    savingSign(leaving),
    button(".primary", next, onward, key("N")),
  );
  const bar = h("div.card.search.team", h("div.row", picker.element, nameField(() => current?.focus()), h("div.query", box.element), progress));
  fill(main, h("h1.hidden", "Review translations"), bar, refusals(leaving), results.element, controls);

  const keys = keyboard(leaving, () => ({ ...current?.keys, n: next, p: previous, u: undo }), results.element, picker.element);
  const watch = watcher(leaving, heard, draw);
  ignoreDoubleClicks(leaving, DOUBLE_CLICK_MS);

  function draw(standings) {
    current?.show(watch.unheard(), standings);
    onward.textContent = current?.nextSense() ? "Next sense" : "Next word";
  }

  function heard(news) {
    if (news.progress) fill(progress, progressLine(news.progress, pair, current?.word));
    if (!current) return retry?.(news);
    // Someone has changed the entry. Its desk is made anew, and typed text comes back with it.
    if (news.changed && !current.shows(news.entry)) return open({ word: news.entry?.word ?? current.word, sense: current.sense }, { replace: true });
    current.showCompany(news.others);
    draw(news.changed ? news.standings : undefined);
  }

  function next() {
    if (!current || !keys.isReady()) return;
    const { word, sense } = current;
    const later = current.nextSense();
    trail.push({ word, sense });
    open(later ? { word, sense: later } : { after: word });
  }

  function previous() {
    if (trail.length) open(trail.pop());
    else toast("This is the first word of this sitting.");
  }

  function undo() {
    const undone = decisions.undo();
    if (!undone) return toast("There is nothing to undo in this tab. Publish lists all decisions.");
    toast(["Undone: ", described(undone)]);
    const { word, sense, from, to } = undone;
    if (word !== current?.word || sense !== current.sense || from !== pair.from || to !== pair.to) go("/review", { word, sense, from, to });
  }

  /** Its `desk`, if it has one, takes no keys until it is on the page. */
  async function build({ word, sense, after }, signal) {
    if (!word) {
      await flush();
      const turn = await api.post("review/next", { ...pair, after, seat: seat(), reviewer: reviewer() }, signal);
      const stale = ({ progress: now }) => now && now.words - now.reviewed !== turn.progress.words - turn.progress.reviewed && again();
      if (!turn.word) return { content: nothingNext(turn.progress, pair, after), retry: stale };
      signal.throwIfAborted();
      word = turn.word;
      restate(api.address("/review", { word, ...pair }));
    }
    try {
      const sheet = await api.get("review/word", { word, ...pair }, signal);
      const made = desk(sheet, sense, (id) => open({ word, sense: id }, { replace: true }));
      return { content: made.element, desk: made };
    } catch (error) {
      return { content: unknownWord(error, word, pair.from, "/review", pair) };
    }
  }

  async function load(signal) {
    const built = await build(asked, signal).catch((error) => {
      // The word comes by itself when the network is back.
      if (!signal.aborted) arrive({ retry: ({ changed }) => error.code === "offline" && !changed && again() });
      throw error;
    });
    if (!signal.aborted) arrive(built);
    return built.content;
  }

  function arrive(built) {
    [current, retry] = [built.desk ?? null, built.retry];
    draw();
    watch.follow({ word: current?.word ?? "", ...pair });
    if (!current) return;
    entitle(`Review ${current.word}`);
    announce(current.word);
  }

  return async ({ word, sense, after, ...given }) => {
    const chosen = pairOf(given);
    const replaces = "from" in pair;
    if (chosen.from !== pair.from) trail = [];
    [asked, pair, current, retry] = [{ word, sense, after }, chosen, null, null];
    keys.suspend();
    watch.follow(null);
    picker.set(pair);
    entitle("Review");
    // The word that is leaving takes no more clicks.
    for (const part of results.element.children) part.inert = true;
    if (!(await results.load(load, "Comparing pictures…"))) return;
    const busy = document.activeElement.closest(".controls") || document.activeElement.matches(".reviewer input") || keys.isSteering();
    if (!busy) current?.focus();
    if (replaces && !keys.isSteering()) bringIntoView(results.element);
    keys.resume(replaces && current !== null);
  };
}

/** With its top on the screen, and as much of the rest as fits. */
function bringIntoView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) element.scrollIntoView({ block: "start" });
}
