// Underlines and other marks, painted with the CSS Custom Highlight API. They add nothing to the
// DOM, so they can neither shift an offset nor disturb a drag.

const LABEL_COLOURS = 8;

export function colourIndex(labels, id) {
  return Math.max(0, labels.findIndex((label) => label.id === id)) % LABEL_COLOURS;
}

/** `marks` is a list of [name, ranges]; later ones are painted on top. */
export function paintMarks(grid, marks) {
  for (const name of [...CSS.highlights.keys()]) if (name.startsWith("sidu-")) CSS.highlights.delete(name);
  const blocks = [...grid.filled].map((row) => row.block);
  const from = Math.min(...blocks.map((block) => block.start));
  const to = Math.max(...blocks.map((block) => block.end));
  marks.forEach(([name, ranges], priority) => {
    const highlight = Object.assign(new Highlight(), { priority });
    for (const range of ranges) {
      if (range && range.start < to && range.end > from) for (const part of grid.domRanges(range)) highlight.add(part);
    }
    CSS.highlights.set(`sidu-${name}`, highlight);
  });
}

/** Where two or more spans lie. */
export function overlaps(spans) {
  let reach = 0;
  return spans.flatMap(({ start, end }) => {
    const shared = start < reach ? [{ start, end: Math.min(end, reach) }] : [];
    reach = Math.max(reach, end);
    return shared;
  });
}
