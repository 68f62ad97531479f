// The types of text.js, for code that is type-checked.

/** Half-open, in code points. */
export interface TextRange {
  start: number;
  end: number;
}

export function bisect(count: number, reached: (index: number) => boolean): number;

export class Units {
  constructor(flat: ArrayLike<number>);
  count: number;
  at(index: number): TextRange;
  from(offset: number): number;
  within(range: TextRange): TextRange[];
  before(offset: number): number;
}

export class DocumentText {
  /** `words` and `sentences` are packed, as the server sends them. */
  constructor(answer: { text: string; words: string; sentences: string; blocks: number[] });
  string: string;
  length: number;
  word: Units;
  sentence: Units;
  blocks: Units;
  toUnits(offset: number): number;
  toPoints(units: number): number;
  slice(range: TextRange): string;
  fit(range: TextRange, snap: boolean): TextRange | null;
  moveEdge(range: TextRange, edge: keyof TextRange, by: number, snap: boolean): TextRange | null;
  search(query: string): TextRange[];
}
