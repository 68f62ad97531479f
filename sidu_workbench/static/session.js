// On every page: remember who is annotating, and send drafts left from an earlier visit.

import { outboxOf } from "./outbox.js";

const YEAR_SECONDS = 365 * 24 * 3600;

export function render({ data }) {
  const name = encodeURIComponent(data.me);
  document.cookie = `${data.cookie}=${name}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
  outboxOf(data.workspace);
}
