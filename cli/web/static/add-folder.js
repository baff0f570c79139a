// The form that adds a folder of photographs which are named for their words.

import { post, requestId } from "./api.js";
import { button, counted, fill, h, number, term } from "./dom.js";
import { PICTURES, chooser, named } from "./files.js";
import { fileName } from "./pictures.js";
import { persistently, sizeLimit, withPictures } from "./sending.js";
import { remember, site } from "./site.js";
import { toast } from "./states.js";
import { leftOutList, showAddedFolder } from "./suggestions.js";
import { task } from "./task.js";

const BATCH_BYTES = 128 * 2 ** 20;
const MOST_FILES = 10_000;
const WORDS_NAMED = 12;

export function folderForm(outcome) {
  let lang;
  const chosen = (files) => take(named(files));
  const preview = h("div.form", { tabindex: -1 });
  const controls = h(
    "fieldset",
    h("legend", h("h2", "Many words")),
    h("p.quiet", "Name each photograph for its word, as ", h("code", "cù.jpg"), " and ", h("code", "cù (2).jpg"),
      ", or keep each word’s photographs in a folder of that name. You see the words before anything is added."),
    h("div.actions", chooser("folder", "Choose a folder", { webkitdirectory: true }, chosen),
      chooser("picture", "Choose named files", { accept: PICTURES, multiple: true }, chosen)),
    preview,
  );
  const work = task(controls);
  const element = h("section.card.form.folder", controls, work.element);

  async function take(coming) {
    if (controls.disabled) return toast("Wait until this folder has been added.");
    fill(preview);
    const plan = await work.run(async (job) => {
      job.show("Reading the names…");
      return planned(job, lang, await coming);
    });
    if (!plan) return;
    const { pictures, words, leftOut } = plan;
    const more = words.length - WORDS_NAMED;
    fill(
      preview,
      h("p", h("strong", pictures.length ? `${counted(plan.count, "photograph")} for ${counted(words.length, "word")}: ` : "No photograph here is named for a word."),
        words.slice(0, WORDS_NAMED).map((word, at) => [at > 0 && ", ", term(word, lang)]), more > 0 && ` and ${number(more)} more`),
      leftOutList(leftOut, "will be left out"),
      pictures.length > 0 && h("div.actions", button(".primary", () => add(plan), `Add ${counted(words.length, "word")}`), button("", () => fill(preview), "Cancel")),
    ).focus();
  }

  async function add({ pictures, words, leftOut }) {
    const summary = { lang, added: 0, already: 0, leftOut: [...leftOut], words };
    const finished = await work.run(async (job) => {
      let done = 0;
      for (const batch of batches(pictures)) {
        const show = (text, share) => job.show(text, (done + share * batch.length) / pictures.length);
        const unreadable = (file) => void summary.leftOut.push([file.name, "unreadable file"]);
        const reply = await withPictures(job, "folders", { lang: summary.lang, request_id: requestId() }, batch, show, unreadable);
        summary.added += reply.added;
        summary.already += reply.already_indexed;
        summary.leftOut.push(...reply.skips.map(({ word, origin, cause }) => [`${fileName(origin)} (${word})`, cause]));
        done += batch.length;
      }
      return true;
    });
    if (!finished) return;
    fill(preview);
    remember({ from: summary.lang });
    if (!element.isConnected) toast("The folder has been added.");
    showAddedFolder(outcome, summary);
  }
  return { element, take, set: (language) => (lang = language) };
}

/** Each picture gets the name `word/file`, which means the same in whatever batch it is sent. */
async function planned(job, lang, files) {
  if (files.length > MOST_FILES) throw new Error(`That is ${counted(files.length, "file")}. Add up to ${number(MOST_FILES)} at a time.`);
  const names = files.map(({ name }) => name);
  const sorted = await persistently(job, (signal) => post("folders/words", { lang, names }, signal));
  const wanted = files.filter(({ name }) => Object.hasOwn(sorted.words, name));
  wanted.sort((a, b) => sorted.words[a.name][0].localeCompare(sorted.words[b.name][0]) || byName(a.name, b.name));
  const large = wanted.filter(({ file }) => file.size > site.max_upload_bytes);
  const kept = wanted.filter((each) => !large.includes(each));
  return {
    count: kept.length,
    pictures: kept.flatMap(({ name, file }) => sorted.words[name].map((word) => ({ name: `${word}/${file.name}`, file }))),
    words: [...new Set(kept.flatMap(({ name }) => sorted.words[name]))],
    leftOut: [...Object.entries(sorted.left_out), ...large.map(({ name }) => [name, `over the limit of ${sizeLimit()}`])],
  };
}

/** "cù.jpg" comes before "cù (2).jpg", and so is the word's first picture. */
const byName = (a, b) => a.length - b.length || a.localeCompare(b);

function* batches(pictures) {
  let [batch, bytes] = [[], 0];
  for (const picture of pictures) {
    batch.push(picture);
    bytes += picture.file.size;
    if (bytes < BATCH_BYTES && batch.length < site.max_files) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length) yield batch;
}
