// Timers that run inside the page, so that the driver's own delays are not counted.

const answers = [];
const plainFetch = window.fetch;
window.fetch = async (url, options) => {
  const asked = performance.now();
  const response = await plainFetch(url, options);
  answers.push({ name: String(url).split("/").pop(), asked, answered: performance.now() });
  return response;
};

/** Resolves with the time at which the first frame that satisfies `shown` has been painted. */
function paintedWhen(shown) {
  return new Promise((resolve) => {
    const check = () => (shown() ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(check));
    requestAnimationFrame(check);
  });
}

window.painted = paintedWhen(() => document.querySelector('.sidu-cell[data-column="3"] span') && document.querySelectorAll('[data-state="shown"]').length === 4)
  .then((time) => (time - answers.find(({ name }) => name === "heatmap").answered) / 1000);

/** Seconds from releasing the mouse until the span is saved and, for "metrics", they are redrawn. */
window.timeSpan = async (lastStep) => {
  const tables = () => [...document.querySelectorAll(".sidu-foot table")];
  const before = tables();
  const released = await new Promise((resolve) => addEventListener("mouseup", (event) => resolve(event.timeStamp), { once: true, capture: true }));
  const saved = () => answers.some(({ name, asked }) => name === "save" && asked > released) && document.querySelector('[data-state="saved"]');
  const redrawn = () => lastStep === "save" || tables().every((table) => !before.includes(table));
  return ((await paintedWhen(() => saved() && redrawn())) - released) / 1000;
};
