// Files that are chosen or dropped.

import { h, icon } from "./dom.js";

export const PICTURES = "image/*,.heic,.heif";

/** A button that opens the system's chooser. */
export function chooser(name, label, attributes, take) {
  const onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  };
  const input = h("input.hidden", { type: "file", onchange, ...attributes });
  return h("label.button.chooser", input, icon(name), label);
}

/** Each file of a chosen folder, with its `name` from inside that folder. */
export const named = (files) => files.map((file) => ({ file, name: file.webkitRelativePath.split("/").slice(1).join("/") || file.name }));

/** As `named`, or null if no folder was dropped. Call it during the event, after which the items are gone. */
export function droppedFolder(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean);
  if (!entries.some((entry) => entry.isDirectory)) return null;
  // Several folders are each a word's.
  return entries.length === 1 ? inside(entries[0], "") : gather(entries, "");
}

async function gather(entries, path) {
  const found = async (entry) => {
    const name = path + entry.name;
    return entry.isDirectory ? inside(entry, `${name}/`) : { name, file: await new Promise((...settle) => entry.file(...settle)) };
  };
  return (await Promise.all(entries.map(found))).flat();
}

async function inside(folder, path) {
  const [reader, entries] = [folder.createReader(), []];
  // A reader gives only some at a time.
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) entries.push(...some);
  return gather(entries, path);
}
