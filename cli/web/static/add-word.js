// The form that adds a word, a sense, or more photographs.

import { address, get, requestId } from "./api.js";
import { button, counted, field, fill, h, icon } from "./dom.js";
import { PICTURES, chooser } from "./files.js";
import { restate } from "./navigation.js";
import { reviewer } from "./review-storage.js";
import { persistently, sizeLimit, withPictures } from "./sending.js";
import { remember, select, site } from "./site.js";
import { announce, toast } from "./states.js";
import { showAddedWord } from "./suggestions.js";
import { task } from "./task.js";
import { partOfSpeechBox, senseTitle, textBox } from "./words.js";

const PAUSE_MS = 250;
const NEW_SENSE = "new";

export function wordForm(outcome) {
  let lang, timer;
  let photographs = [];
  // One id for as long as the form holds one addition, however often that is sent.
  let request_id = requestId();
  let offered = null;

  const oninput = () => {
    // A phone short of memory drops the page while its camera is open.
    sessionStorage.setItem("new word", word.value);
    clearTimeout(timer);
    timer = setTimeout(() => offerSenses().catch(() => {}), PAUSE_MS);
  };
  const word = textBox({ required: true, oninput, value: sessionStorage.getItem("new word") });
  const [part, gloss] = [partOfSpeechBox(), textBox({ lang: "en", placeholder: "If you know it" })];
  const sense = select([]);
  const known = h("div", { hidden: true }, field("This word is already here. Add to", sense));
  const tray = h("ul.chosen");
  const camera = chooser("camera", "Take a photograph", { accept: "image/*", capture: "environment" }, take);
  camera.classList.add("touch");
  const submit = h("button.primary", icon("plus"), "Add the word");
  const controls = h(
    "fieldset",
    h("legend", h("h2", "One word")),
    field("Word", word),
    known,
    h("div.photographs", tray, h("div.actions", camera, chooser("picture", "Choose photographs", { accept: PICTURES, multiple: true }, take),
      h("span.quiet.pointer", "or drop them here. Three work best."))),
    h("div.beside", field("Part of speech", part.input), field("English", gloss), part.list),
    submit,
  );
  const work = task(controls);
  const element = h("form.card.form", { onsubmit }, controls, work.element);

  function take(files) {
    if (controls.disabled) return toast("Wait until this word has been added.");
    const held = new Set(photographs.map(({ file }) => identity(file)));
    const fresh = files.filter((file) => !held.has(identity(file)));
    const large = fresh.filter((file) => file.size > site.max_upload_bytes);
    const fitting = fresh.filter((file) => !large.includes(file));
    work.clear();
    if (photographs.length + fitting.length > site.max_files) {
      return work.fail(`A word takes ${counted(site.max_files, "photograph")} at a time. If these are for many words, add them under “Many words”.`);
    }
    if (large.length) work.fail(`Left out, as over the limit of ${sizeLimit()}: ${large.map((file) => file.name).join(", ")}.`);
    tray.append(...fitting.map(tile));
    announce(`${counted(photographs.length, "photograph")} chosen`);
  }

  function tile(file) {
    const own = { file, name: file.name || "photograph", url: URL.createObjectURL(file) };
    photographs.push(own);
    const leaveOut = () => {
      photographs = photographs.filter((each) => each !== own);
      URL.revokeObjectURL(own.url);
      item.remove();
      submit.focus();
    };
    // Not every browser can show every kind that the server reads, such as HEIC.
    const frame = h("span.thumbnail.scene", h("img", { src: own.url, alt: "", onerror: () => fill(frame, h("small", own.name)) }));
    const item = h("li", { title: own.name }, frame, button("", leaveOut, icon("cross"), h("span.hidden", `Leave out ${own.name}`)));
    return item;
  }

  /** Whether it has only now shown that the word is there already. */
  async function offerSenses(wanted, signal) {
    const asked = { lang, word: word.value.trim() };
    const key = JSON.stringify(asked);
    const found = asked.word ? await get("word", asked, signal).catch(noWord) : [];
    if (asked.word !== word.value.trim() || asked.lang !== lang) return false;
    const senses = found.find((each) => each.word === asked.word.normalize())?.senses ?? [];
    const isNews = senses.length > 0 && offered !== key;
    const chosen = wanted ?? (isNews ? null : sense.value);
    const option = (each) => h("option", { value: each.id }, `${senseTitle(each)} (${counted(each.pictures.length, "picture")})`);
    fill(sense, senses.length > 0 && [senses.map(option), h("option", { value: NEW_SENSE }, "A new sense")]);
    if ([...sense.options].some((each) => each.value === chosen)) sense.value = chosen;
    [offered, known.hidden] = [senses.length ? key : null, !senses.length];
    fill(submit, icon("plus"), senses.length ? "Add to the word" : "Add the word");
    return isNews;
  }

  async function onsubmit(event) {
    event.preventDefault();
    clearTimeout(timer);
    const own = lang;
    let isNews;
    const added = await work.run(async (job) => {
      job.show("Saving…");
      if ((isNews = await persistently(job, (signal) => offerSenses(null, signal)))) return null;
      const new_sense = sense.value === NEW_SENSE;
      const body = {
        lang: own,
        word: word.value,
        sense: (!new_sense && sense.value) || null,
        new_sense,
        part_of_speech: part.input.value,
        gloss: gloss.value,
        reviewer: reviewer(),
        request_id,
      };
      return withPictures(job, "entries", body, photographs, job.show, (file) => {
        throw new Error(`“${file.name}” can no longer be read. Leave it out, or choose it again.`);
      });
    });
    // Two meanings of one spelling are not put together unasked.
    if (isNews) sense.focus();
    if (!added) return;
    reset();
    remember({ from: added.lang });
    if (!element.isConnected) toast(`“${added.word}” has been added.`);
    showAddedWord(outcome, added, word);
  }

  function reset() {
    photographs.forEach(({ url }) => URL.revokeObjectURL(url));
    [photographs, request_id] = [[], requestId()];
    word.value = gloss.value = part.input.value = "";
    sessionStorage.removeItem("new word");
    fill(tray);
    offerSenses();
  }

  function set(language, typed, wanted) {
    word.lang = lang = language;
    if (controls.disabled) return;
    if (typed) {
      sessionStorage.setItem("new word", (word.value = typed));
      // Back must not fill the form again with a word that has been added.
      restate(address("/add", { lang }));
    }
    offerSenses(wanted).catch(() => {});
    if (document.activeElement.matches("main, body")) word.focus({ preventScroll: true });
  }
  return { element, take, set };
}

const identity = (file) => [file.name, file.size, file.lastModified].join();

function noWord(error) {
  if (!["unknown_word", "unknown_language"].includes(error.code)) throw error;
  return [];
}
