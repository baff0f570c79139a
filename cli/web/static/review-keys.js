// Which keys and clicks count. Nothing is decided by one that was meant for something else.

import { toast } from "./states.js";

// Nobody takes in a word sooner than this, and keys this close together are one run of typing.
const GLANCE_MS = 250;
const RUN_MS = 700;

/**
 * `shortcuts()` gives the action of each key. `region` is busy until its word can have been seen,
 * and `picker` holds the language menus.
 */
export function keyboard(leaving, shortcuts, region, picker) {
  let [ready, steering, glance] = [false, false, null];
  // When a key last came too early, or meant nothing. Those that follow it closely are text too.
  let lastStray = -Infinity;
  // T or C was pressed before the word came, and this has been typed for its box.
  let ahead = null;

  function press(event) {
    if (event.target.closest("input, dialog") || event.altKey) return;
    const name = keyName(event);
    const command = event.ctrlKey || event.metaKey;
    const act = command ? name === "z" && shortcuts().u : shortcuts()[name];
    const letter = !command && /^\S$/u.test(event.key);
    if (picker.contains(event.target)) {
      steering ||= name.startsWith("Arrow");
      if (!letter) return;
      // A menu would jump to the language that starts with this letter.
      event.preventDefault();
      if (steering) return toast("Choose a language with the arrow keys, then press Tab.");
    }
    // While a box is open, letters are meant for it, wherever the focus has strayed.
    const box = letter && region.querySelector(":scope > :not([inert]) .editor input");
    if (box) return box.focus();
    const running = event.timeStamp - lastStray < RUN_MS;
    if (ahead && (letter || name === " ")) ahead.text += event.key;
    else if (ahead && name === "Backspace") ahead.text = [...ahead.text].slice(0, -1).join("");
    else if (!letter && !act && !(running && name === " ")) return;
    else if (!ready && !running && ["t", "c"].includes(name)) ahead = { name, text: "" };
    else if (!ready || running || !act) {
      // To hurry through the words is not to type.
      if (running || !act || !["n", "p", "u"].includes(name)) lastStray = event.timeStamp;
      toast("That key decided nothing. Wait for the word, and press T before typing a translation.");
    }
    // A key that is held down moves a cursor, but does not decide.
    else if (!event.repeat || name.startsWith("Arrow")) act();
    event.preventDefault();
  }

  const listen = (target, type, listener) => target.addEventListener(type, listener, { signal: leaving });
  listen(document, "keydown", press);
  listen(picker, "keyup", (event) => event.key === "Tab" && (steering = true));
  for (const type of ["pointerdown", "focusout"]) listen(picker, type, () => (steering = false));

  return {
    isReady: () => ready,
    /** Whether someone is choosing a language by keyboard, and so needs the focus where it is. */
    isSteering: () => steering,
    suspend() {
      clearTimeout(glance);
      ready = false;
    },
    /** Something has been shown. It takes keys at once, unless it `replaces` another word. */
    resume(replaces) {
      const open = shortcuts()[ahead?.name];
      if (open) open(ahead.text);
      else if (ahead) lastStray = performance.now();
      ahead = null;
      const done = () => ((ready = true), region.removeAttribute("aria-busy"));
      if (!replaces) return done();
      region.setAttribute("aria-busy", "true");
      glance = setTimeout(done, GLANCE_MS);
    },
  };
}

/** On a keyboard for another script, a letter is known by its key's place. */
function keyName({ key: typed = "", code }) {
  if (/^[a-z]$/i.test(typed)) return typed.toLowerCase();
  return /^Key[A-Z]$/.test(code) && !/^[ -~]$/.test(typed) ? code[3].toLowerCase() : typed;
}

/** A double click is one click: its second would land on the next picture, word or decision. */
export function ignoreDoubleClicks(leaving, withinMs = Infinity) {
  let last = -Infinity;
  const click = (event) => {
    if (event.detail > 1 && event.timeStamp - last < withinMs && event.target.closest("button")) event.stopPropagation();
    last = event.timeStamp;
  };
  document.addEventListener("click", click, { capture: true, signal: leaving });
}
