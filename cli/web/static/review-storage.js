// What Review keeps in the browser: who is reviewing, and text that has been typed but not saved.

import { requestId } from "./api.js";

/** The value under `key`, which `make` gives the first time. */
function lasting(storage, key, make) {
  if (storage.getItem(key) === null) storage.setItem(key, make());
  return storage.getItem(key);
}

/** This tab's place among the reviewers. */
export const seat = () => lasting(sessionStorage, "seat", requestId);

/** A tab starts with the browser's last name, and keeps its own if another tab changes it. */
export const givenName = () => sessionStorage.getItem("reviewer") ?? localStorage.getItem("reviewer") ?? "";

export function giveName(name) {
  for (const storage of [sessionStorage, localStorage]) storage.setItem("reviewer", name);
}

/** People who give no name must still differ, or one would overrule the other unseen. */
export function reviewer() {
  const name = lasting(sessionStorage, "reviewer", givenName).normalize().replace(/\s+/g, " ").trim();
  return name || lasting(localStorage, "guest", () => `Guest ${1000 + Math.floor(9000 * Math.random())}`);
}

/** What has been typed in one place and not saved. Keeping null forgets it. */
export function draftOf(...place) {
  const key = `draft ${JSON.stringify(place)}`;
  return {
    read: () => JSON.parse(localStorage.getItem(key)),
    keep: (draft) => (draft ? localStorage.setItem(key, JSON.stringify(draft)) : localStorage.removeItem(key)),
  };
}
