// Put a project's labels in the order in which the label picker offers them.

/**
 * @typedef {object} Label
 * @property {number} id
 * @property {string} name
 * @property {string | null} group
 * @property {string} description
 */

/**
 * Without a query, the recent labels come first. With one, the labels whose names fit it best do,
 * and those that fit only by their description come last.
 * @param {Label[]} labels in the project's order
 * @param {string} query
 * @param {number[]} recent ids, the latest first
 */
export function searchLabels(labels, query, recent) {
  const wanted = wordsOf(query);
  const age = (/** @type {Label} */ { id }) =>
    recent.includes(id) ? recent.indexOf(id) : recent.length;
  return labels
    .map((label) => ({ label, distance: query.trim() ? distance(label, query, wanted) : 0 }))
    .filter(({ distance }) => distance < Infinity)
    .sort((one, other) => one.distance - other.distance || age(one.label) - age(other.label))
    .map(({ label }) => label);
}

/**
 * @param {Label} label
 * @param {string} query
 * @param {string[]} wanted the query's words
 */
function distance(label, query, wanted) {
  const [name, typed] = [plain(label.name), plain(query).trim()];
  const begin = (/** @type {string[]} */ words) =>
    wanted.length > 0 && wanted.every((start) => words.some((word) => word.startsWith(start)));
  const fits = [
    name === typed,
    name.startsWith(typed),
    begin(wordsOf(name)),
    name.includes(typed),
    begin(wordsOf(`${name} ${label.group ?? ""} ${label.description}`)),
  ];
  return fits.includes(true) ? fits.indexOf(true) : Infinity;
}

/** @param {string} text */
function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** @param {string} text */
function wordsOf(text) {
  return plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
}
