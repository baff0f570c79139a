// Going through the words, storing decisions in the order they were made, and undoing them.

import * as api from "./api.js";
import { completion } from "./completion.js";
import { desk, key } from "./desk.js";
import { button, counted, fill, h, icon, meter, number } from "./dom.js";
import { entitle, go, pairOf, pairPicker } from "./site.js";
import { announce, notice, region, toast } from "./states.js";
import { unknownWord } from "./words.js";

const CANDIDATES = 5;
const UNDO_DEPTH = 500;

// This tab's own decisions: to undo never takes back someone else's.
const made = () => JSON.parse(sessionStorage.getItem("decisions") ?? "[]");
const remember = (ids) => sessionStorage.setItem("decisions", JSON.stringify(ids.slice(-UNDO_DEPTH)));

export function mount(main, leaving) {
  let pair = {};
  let current = null;
  let trail = [];
  let saving = Promise.resolve();
  let upcoming;

  const open = (word, options) => leaving.aborted || go("/review", { word, ...pair }, options);
  const picker = pairPicker((chosen) => go("/review", chosen));
  const box = completion({ label: "Go to a word", language: () => pair.from, choose: (word) => ((box.input.value = ""), open(word)) });
  const progress = h("div.progress");
  const results = region(leaving);
  const controls = h(
    "div.actions.controls",
    button("", previous, icon("left"), "Back", key("P")),
    button("", undo, icon("undo"), "Undo", key("U")),
    button(".primary", next, "Next word", key("N")),
  );
  fill(
    main,
    h("h1.hidden", "Review translations"),
    h("div.card.search", h("div.row", picker.element, h("div.query", box.element), progress)),
    results.element,
    controls,
  );

  function inTurn(work, lost) {
    saving = saving.then(work).catch((error) => toast(`${lost} ${error.message}`, { failed: true }));
  }

  async function showProgress(after) {
    const found = await api.get("progress", { ...pair, after, k: 1 });
    const count = h("span", h("strong", number(found.reviewed)), ` of ${counted(found.words, "word")} reviewed`);
    fill(progress, count, meter(found.reviewed / found.words));
    return found;
  }

  async function refresh() {
    const shown = current;
    // The decision is stored by now, so a failure here is no cause for alarm.
    if (shown) await api.get("standing", { word: shown.word, ...pair }).then(shown.show, () => {});
  }

  function decide(path, fields) {
    inTurn(async () => {
      const review = await api.post(path, fields);
      remember([...made(), review.id]);
      announce(`${review.correction || review.translation || "Picture"}: ${review.verdict}`);
      const first = review.to && current && !current.isReviewed();
      await refresh();
      if (first) showProgress().catch(() => {});
    }, `Your decision on “${fields.word}” was not saved.`);
  }

  function undo() {
    inTurn(async () => {
      const ids = made();
      if (!ids.length) return toast("There is nothing to undo in this tab. Publish lists all decisions.");
      const review = await api.undo(ids.pop()).catch((error) => {
        if (error.code === "bad_request") remember(ids);
        throw error;
      });
      remember(ids);
      toast(["Undone: ", h("bdi", review.translation || "picture"), ` ${review.verdict}`]);
      const place = { word: review.word, from: review.from, to: review.to || pair.to };
      if (place.word === current?.word && place.from === pair.from && place.to === pair.to) {
        showProgress().catch(() => {});
        await refresh();
      } else if (!leaving.aborted) go("/review", place);
    }, "Nothing was undone.");
  }

  function next() {
    const shown = current;
    if (!shown) return;
    // Keys that are pressed ahead must not land on this word, nor on one that nobody has seen.
    current = null;
    inTurn(async () => {
      const { waiting } = (await upcoming) ?? (await showProgress(shown.word).finally(() => (current ??= shown)));
      trail.push(shown.word);
      open(waiting[0]);
    }, "The next word did not come.");
  }

  function previous() {
    if (trail.length) open(trail.pop());
    else toast("This is the first word of this sitting.");
  }

  async function build(word, signal) {
    await saving;
    if (!word) {
      const { waiting, translated } = await showProgress();
      if (!waiting.length) return finished(translated, pair);
      signal.throwIfAborted();
      [word] = waiting;
      history.replaceState(null, "", api.address("/review", { word, ...pair }));
    }
    try {
      const asked = { word, ...pair };
      const [found, standing] = await Promise.all([
        api.get("translate", { ...asked, k: CANDIDATES, explain: true }, signal),
        api.get("standing", asked, signal),
      ]);
      signal.throwIfAborted();
      upcoming = showProgress(standing.word).catch(() => null);
      entitle(`Review ${standing.word}`);
      announce(standing.word);
      current = desk(found, standing, decide);
      return current.element;
    } catch (error) {
      return unknownWord(error, word, pair.from, "/review", pair);
    }
  }

  function press(event) {
    if (event.target.closest("input, select, dialog") || event.altKey) return;
    const name = keyName(event);
    const act = event.ctrlKey || event.metaKey ? name === "z" && undo : { ...current?.keys, n: next, p: previous, u: undo }[name];
    if (!act) return;
    event.preventDefault();
    // A key that is held down moves a cursor, but does not decide.
    if (!event.repeat || name.startsWith("Arrow")) act();
  }
  document.addEventListener("keydown", press, { signal: leaving });

  return async ({ word, ...given }) => {
    const chosen = pairOf(given);
    if (chosen.from !== pair.from) trail = [];
    [pair, current] = [chosen, null];
    picker.set(pair);
    entitle("Review");
    const shown = await results.load((signal) => build(word, signal), "Comparing pictures…");
    if (shown && !document.activeElement.closest(".pair, .controls")) current?.focus();
  };
}

/** On a keyboard for another script, a letter is known by its key's place. */
function keyName({ key: typed, code }) {
  if (/^[a-z]$/i.test(typed)) return typed.toLowerCase();
  return /^Key[A-Z]$/.test(code) && !/^[ -~]$/.test(typed) ? code[3].toLowerCase() : typed;
}

function finished(translated, pair) {
  const publish = h("a.button.primary", { href: api.address("/publish", pair) }, "Publish the dictionary");
  return notice("check", "Every word has been reviewed", h("p", `Words with an accepted translation: ${number(translated)}.`), publish);
}
