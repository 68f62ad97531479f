// Underlines and other marks, painted with the CSS Custom Highlight API. They add nothing to the
// DOM, so they can neither shift an offset nor disturb a drag.

const LABEL_COLOURS = 8;
const ON_TOP = ["model", "gold", "overlap", "selected", "match", "pointed", "preview"]; // lowest first

export function colourIndex(labels, id) {
  return Math.max(0, labels.findIndex((label) => label.id === id)) % LABEL_COLOURS;
}

const painted = new Map(); // by name, the DOM ranges that each highlight has now

/** `marks` is a list of [name, ranges]. */
export function paintMarks(grid, marks) {
  const { start: from, end: to } = grid.filledRange();
  const wanted = new Map(marks);
  for (const name of new Set([...painted.keys(), ...wanted.keys()])) {
    const near = (wanted.get(name) ?? []).filter((range) => range && range.start < to && range.end > from);
    const [parts, before] = [near.flatMap((range) => [...grid.domRanges(range)]), painted.get(name) ?? []];
    // Touching any highlight makes the browser lay out all of them again, so leave the unchanged.
    if (parts.length === before.length && parts.every((part, index) => sameRange(part, before[index]))) continue;
    const highlight = Object.assign(new Highlight(), { priority: ON_TOP.indexOf(name) + 1 });
    for (const part of parts) highlight.add(part);
    CSS.highlights.set(`sidu-${name}`, highlight);
    painted.set(name, parts);
  }
}

function sameRange(one, other) {
  return ["startContainer", "startOffset", "endContainer", "endOffset"].every((field) => one[field] === other[field]);
}

/** Where two or more spans of one column lie. */
export function overlaps(spans) {
  const reaches = new Map();
  return spans.flatMap(({ start, end, column }) => {
    const reach = reaches.get(column) ?? 0;
    reaches.set(column, Math.max(reach, end));
    return start < reach ? [{ start, end: Math.min(end, reach), column }] : [];
  });
}
