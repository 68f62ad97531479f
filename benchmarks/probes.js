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

const first = (wanted) => answers.find(({ name }) => name === wanted);
const allShown = () => document.querySelector(".sidu-cell:last-child span") && !document.querySelector('.sidu-head:not([data-state="shown"])');

/** Seconds until every pane is painted: from the first heatmap's response, and from asking for the text. */
window.painted = paintedWhen(allShown).then((time) => [first("heatmap").answered, first("document").asked].map((start) => (time - start) / 1000));

/** The seconds between frames while the text scrolls by so many pixels a frame. */
window.timeScrolling = async (frames, pixels) => {
  const scroller = document.querySelector(".sidu-scroller");
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    scroller.scrollTop += pixels;
  }
  return times.slice(1).map((time, index) => (time - times[index]) / 1000);
};

/** Seconds from releasing the mouse until the span is saved and, for "metrics", they are redrawn. */
window.timeSpan = async (lastStep) => {
  const tables = () => [...document.querySelectorAll(".sidu-foot table")];
  const before = tables();
  const released = await new Promise((resolve) => addEventListener("mouseup", (event) => resolve(event.timeStamp), { once: true, capture: true }));
  const saved = () => answers.some(({ name, asked }) => name === "save" && asked > released) && document.querySelector('[data-state="saved"]');
  const redrawn = () => lastStep === "save" || tables().every((table) => !before.includes(table));
  return ((await paintedWhen(() => saved() && redrawn())) - released) / 1000;
};
