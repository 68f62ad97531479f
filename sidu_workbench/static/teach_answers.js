// Answers go through an outbox, as spans do. What was answered and skipped outlasts a reload.

import { newId, outboxOf } from "./outbox.js";

/** @import { Passage } from "./teach_passage.js" */
/** @import { TextRange } from "./text.js" */

/** @typedef {{workspace: string, me: string, signedIn: boolean, token: string}} Identity */
/**
 * @typedef {object} Step something that Undo takes back
 * @property {Passage} passage
 * @property {TextRange | null} answered null if it was skipped
 */

const STEPS_KEPT = 40;
const SKIPS_KEPT = 2000;

/**
 * Apart from the spans' outbox, whose drafts the viewer draws.
 * @param {Omit<Identity, "token">} identity
 */
export function answerOutbox(identity) {
  return outboxOf({ ...identity, workspace: `answers:${identity.workspace}` });
}

/** One person's answers for one label, in one tab. */
export class Answers {
  /** @type {(TextRange & {document: number})[]} */
  skipped = [];
  /** @type {Step[]} */
  steps = [];
  #identity;
  #label;
  #key;

  /**
   * @param {Identity} identity
   * @param {number} label
   */
  constructor(identity, label) {
    this.#identity = identity;
    this.#label = label;
    this.#key = `sidu-teach:${JSON.stringify([identity.workspace, identity.me, label])}`;
    try {
      Object.assign(this, JSON.parse(sessionStorage.getItem(this.#key) ?? "{}"));
    } catch {
      // Storage is blocked, so Undo reaches back only to when the page was opened.
    }
  }

  /**
   * @param {Passage} passage
   * @param {TextRange} range
   * @param {boolean} valid
   * @param {string} model the version that asked
   */
  answer(passage, range, valid, model) {
    this.#send(passage, range, valid, model);
    this.#note({ passage, answered: { start: range.start, end: range.end } });
  }

  /**
   * @param {Passage} passage
   * @param {TextRange} range
   */
  takeBack(passage, range) {
    this.#send(passage, range, null, "");
    this.steps = this.steps.filter(
      (step) =>
        step.passage.document !== passage.document ||
        step.answered?.start !== range.start ||
        step.answered.end !== range.end,
    );
    this.#keep();
  }

  /** @param {Passage} passage */
  skip(passage) {
    const { document, start, end } = passage;
    this.skipped = [...this.skipped, { document, start, end }].slice(-SKIPS_KEPT);
    this.#note({ passage, answered: null });
  }

  /** Gives the passage, so that it can be asked again. */
  undo() {
    const step = this.steps.pop();
    if (step?.answered) this.#send(step.passage, step.answered, null, "");
    else if (step) this.skipped.pop();
    this.#keep();
    return step?.passage ?? null;
  }

  forgetSkipped() {
    this.skipped = [];
    this.steps = this.steps.filter(({ answered }) => answered);
    this.#keep();
  }

  /**
   * @param {Passage} passage
   * @param {TextRange} range
   * @param {boolean | null} valid null takes an answer back
   * @param {string} model
   */
  #send({ document, guess, isValid }, { start, end }, valid, model) {
    const { me, token } = this.#identity;
    // A guess counts only if the model had not learnt this passage's answer before.
    const about = { model, guess: isValid === null ? guess : null };
    const place = { document, label: this.#label, start, end };
    const operation = { kind: "verdict", id: newId(), ...place, valid, ...about };
    answerOutbox(this.#identity).add(me, token, operation);
  }

  /** @param {Step} step */
  #note(step) {
    this.steps = [...this.steps, step].slice(-STEPS_KEPT);
    this.#keep();
  }

  #keep() {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(this));
    } catch {
      // As above.
    }
  }
}
