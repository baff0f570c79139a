// The method and the concreteness filter, which last while the reader follows links.

import { address } from "./api.js";

export const ANY_CONCRETENESS = "1";

export function keepSettings({ method, min_concreteness }) {
  const least = min_concreteness === ANY_CONCRETENESS ? null : min_concreteness;
  sessionStorage.setItem("lookup", JSON.stringify({ method, min_concreteness: least }));
}

export const withSettings = (parameters) => ({ ...parameters, ...JSON.parse(sessionStorage.getItem("lookup")) });

export const lookupAddress = (parameters) => address("/", withSettings(parameters));

/** The least stored rating, of two places, that is shown as the slider's, of one. */
export const threshold = (least) => (least === ANY_CONCRETENESS ? null : (least - 0.055).toFixed(3));
