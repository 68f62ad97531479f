// Lay an edit over a change that was saved meanwhile, so that only what the edit changed is replaced.

/**
 * @typedef {object} SpanState
 * @property {number} start
 * @property {number} end
 * @property {number} label
 * @property {string} note
 * @property {boolean} [deleted]
 */

/**
 * @param {SpanState} before what the edit started from
 * @param {SpanState} mine what it made of that
 * @param {SpanState} theirs what is stored now
 * @returns {SpanState}
 */
export function mergeSpan(before, mine, theirs) {
  // The two edges go together: one of each might leave no text between them.
  const { start, end } = mine.start !== before.start || mine.end !== before.end ? mine : theirs;
  return {
    start,
    end,
    label: mine.label !== before.label ? mine.label : theirs.label,
    note: mine.note !== before.note ? mine.note : theirs.note,
    deleted: Boolean(mine.deleted),
  };
}

/**
 * A document's labels: theirs, with what the edit added and without what it took away.
 * @param {number[]} before
 * @param {number[]} mine
 * @param {number[]} theirs
 * @param {(one: number, other: number) => boolean} excludes
 */
export function mergeLabels(before, mine, theirs, excludes) {
  const added = mine.filter((id) => !before.includes(id));
  const removed = before.filter((id) => !mine.includes(id));
  const isReplaced = (/** @type {number} */ id) =>
    added.some((own) => own === id || excludes(own, id));
  return [...theirs.filter((id) => !removed.includes(id) && !isReplaced(id)), ...added];
}
