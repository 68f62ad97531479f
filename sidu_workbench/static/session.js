// On every page: remember who is annotating, and send drafts left from an earlier visit.

import { call } from "./api.js";
import { outboxOf } from "./outbox.js";
import { answerOutbox } from "./teach_answers.js";

const CHECK_MS = 5000;
const YEAR_SECONDS = 365 * 24 * 3600;

// Streamlit adds a history entry for each change to the URL, even one that only fills in a
// default, which traps the back button. With this, Back goes to the previous page.
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, url) => {
  const isSamePage = new URL(url ?? "", location.href).pathname === location.pathname;
  if (isSamePage) history.replaceState(state, unused, url);
  else pushState(state, unused, url);
};

let session = null;

export function render({ data }) {
  const name = encodeURIComponent(data.me);
  if (!data.signedIn) document.cookie = `${data.cookie}=${name}; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
  outboxOf(data);
  answerOutbox(data);
  if (session?.signedIn && session.me !== data.me) location.reload();
  session = data;
}

// A page that Back takes from the browser's memory has lost its connection, and perhaps its sign-in.
addEventListener("pageshow", (event) => event.persisted && session?.signedIn && location.reload());

// A page whose sign-in has ended must not stay on the screen, unless it alone holds a draft.
setInterval(() => session?.signedIn && call(session.token, "me", {}).catch(() => {}), CHECK_MS);
addEventListener("sidu-signed-out", () => {
  const outbox = session && outboxOf(session);
  if (!outbox || outbox.mayLeave || (outbox.inMemoryOnly && outbox.drafts.length)) return;
  outbox.mayLeave = answerOutbox(session).mayLeave = true;
  location.assign(`${session.signIn}?${new URLSearchParams({ next: location.pathname + location.search })}`);
});
