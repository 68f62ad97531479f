// The types of outbox.js, for code that is type-checked.

export interface Draft {
  author: string;
  operation: Record<string, unknown>;
  refusal?: { status: string; reason: string };
}

/** Fires "change" whenever its drafts do, and "settled" when the server has answered for some. */
export interface Outbox extends EventTarget {
  drafts: Draft[];
  waiting: Draft[];
  fault: string;
  mayLeave: boolean;
  add(author: string, token: string, operation: Record<string, unknown>): void;
  discard(draft: Draft): void;
}

export function outboxOf(whose: { workspace: string; me: string; signedIn: boolean }): Outbox;
export function newId(): string;
