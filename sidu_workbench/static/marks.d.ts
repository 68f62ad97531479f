// The types of marks.js, for code that is type-checked.

export function colourIndex(labels: { id: number }[], id: number): number;
