// The types of dom.js, for code that is type-checked.

export type Child = Node | string | number | false | null | undefined | Child[];
export type Attributes = Record<string, unknown>;

/** `tag` is a name with classes, such as "span.sidu-hint". */
export function element(tag: string, attributes?: Attributes, ...children: Child[]): HTMLElement;
export function fill(node: Element, ...children: Child[]): void;
export function button(
  label: Child,
  onclick: ((event: MouseEvent) => void) | null,
  attributes?: Attributes,
): HTMLButtonElement;
export function redraw(node: Element, state: unknown, draw: () => Child): void;
export function shortened(text: string, length: number): string;
