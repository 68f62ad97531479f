// Build elements. Strings become text nodes, so users' text is never parsed as HTML.

export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name || "div");
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(key, value === true ? "" : value);
  }
  fill(node, ...children);
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter(Boolean));
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

/** Redraw only when `state` differs, so that a button is not replaced in the middle of a click. */
export function redraw(node, state, draw) {
  const signature = JSON.stringify(state);
  if (node.drawn === signature) return;
  node.drawn = signature;
  const place = [...node.querySelectorAll("button, input, select")].indexOf(document.activeElement);
  fill(node, draw());
  if (place >= 0) node.querySelectorAll("button, input, select")[place]?.focus({ preventScroll: true });
}

export function shortened(text, length) {
  const characters = [...text.slice(0, 4 * length).replace(/\s+/g, " ")];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}
