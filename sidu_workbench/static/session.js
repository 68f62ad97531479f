// On every page: remember who is annotating, and send drafts left from an earlier visit.

import { outboxOf } from "./outbox.js";

const YEAR_SECONDS = 365 * 24 * 3600;

// Streamlit adds a history entry for each change to the URL, even one that only fills in a
// default, which traps the back button. With this, Back goes to the previous page.
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, url) => {
  const isSamePage = new URL(url ?? "", location.href).pathname === location.pathname;
  if (isSamePage) history.replaceState(state, unused, url);
  else pushState(state, unused, url);
};

export function render({ data }) {
  const name = encodeURIComponent(data.me);
  document.cookie = `${data.cookie}=${name}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
  outboxOf(data.workspace);
}
