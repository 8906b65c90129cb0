// A family's stack: choose a place on the axis, and hear it in one member or in each in turn.
const player = await import(document.querySelector("script[src*='player.js']").src);
const stack = document.querySelector("[data-axis]");
const MARGIN_S = 0.4; // on either side of a place, since a note or two cannot be placed
const LONGEST_BREATH_S = 3; // After a longer step the alignment has leapt to another stanza.

// The longest run of these times that a singer went through in one go.
function unbroken(timesS) {
  const runs = [[]];
  for (const timeS of timesS) {
    const stepS = timeS - runs.at(-1).at(-1);
    stepS < 0 || stepS > LONGEST_BREATH_S ? runs.push([timeS]) : runs.at(-1).push(timeS);
  }
  return runs.reduce((best, run) => (run.length > best.length ? run : best));
}

if (stack) {
  const [chooser, inTurn, view] = ["select", "[data-in-turn]", ".window"].map((part) => stack.querySelector(part));
  const axisS = stack.dataset.axis.split(",").map(Number);
  const places = [...chooser.options].map(({ dataset }) => [Number(dataset.from), Number(dataset.to)]);
  const lengthS = places[0][1];
  const rows = [...stack.querySelectorAll("[data-times]")].map((element) => ({
    element,
    button: element.querySelector("button"),
    axis: element.querySelector(".axis"),
    timesS: element.dataset.times.split(",").map((tenths) => (tenths ? tenths / 10 : NaN)),
  }));
  const heard = () => rows.find(({ button }) => button.dataset.sound === player.sound);
  const after = (row) => rows.slice(rows.indexOf(row) + 1).find(({ button }) => !button.disabled);
  let marked = null;

  function choose() {
    const [fromS, toS] = places[chooser.selectedIndex];
    const isWhole = chooser.selectedIndex === 0;
    stack.classList.toggle("narrowed", !isWhole);
    stack.style.setProperty("--from", fromS / lengthS);
    stack.style.setProperty("--to", toS / lengthS);
    for (const { button, timesS } of rows) {
      const within = timesS.filter((timeS, step) => timeS >= 0 && axisS[step] >= fromS && axisS[step] <= toS);
      const own = isWhole ? within : unbroken(within);
      button.disabled = !own.length;
      button.dataset.start = Math.max(Math.min(...own) - MARGIN_S, 0);
      button.dataset.end = Math.max(...own) + MARGIN_S;
    }
  }

  function start(row) {
    row.button.ariaPressed = false; // Or a press would pause it.
    player.press(row.button);
  }

  function goOn(row) {
    inTurn.ariaPressed = Boolean(row);
    if (!row) return;
    start(row);
    row.element.scrollIntoView({ block: "nearest" });
    if (after(row)) player.prepare(after(row).button.dataset.sound);
  }

  function showHead() {
    const row = heard();
    if (marked !== row) marked?.axis.style.removeProperty("--played");
    if (!(marked = row)) return;
    const [fromS, toS] = places[chooser.selectedIndex];
    // Where a line comes twice on the axis, the chosen place goes first.
    const away = (step) => Math.abs(row.timesS[step] - player.audio.currentTime) + (axisS[step] < fromS || axisS[step] > toS) * 0.1;
    const step = axisS.reduce((best, _, each) => (away(each) < away(best) || Number.isNaN(away(best)) ? each : best), 0);
    row.axis.style.setProperty("--played", axisS[step] / lengthS);
    player.keepInView(view, axisS[step] / lengthS);
  }

  function followView() {
    stack.style.setProperty("--wide", view.querySelector(".axis").offsetWidth + "px");
    stack.style.setProperty("--scrolled", view.scrollLeft + "px");
  }

  chooser.addEventListener("change", () => {
    choose();
    const row = !player.audio.paused && heard();
    if (row && !row.button.disabled) start(row);
    else if (row) inTurn.ariaPressed === "true" && after(row) ? goOn(after(row)) : player.audio.pause();
  });
  inTurn.addEventListener("click", () => (inTurn.ariaPressed === "true" ? player.audio.pause() : goOn(after(null))));
  stack.addEventListener("click", ({ target, clientX }) => {
    const box = target.closest(".axis")?.getBoundingClientRect();
    if (!box) return;
    const atS = ((clientX - box.left) / box.width) * lengthS;
    chooser.selectedIndex = places.findLastIndex(([fromS]) => fromS <= Math.max(atS, 0));
    choose();
    const row = rows.find(({ element }) => element.contains(target)) ?? rows[0];
    if (!row.button.disabled) start(row);
  });
  stack.addEventListener("passageend", () => inTurn.ariaPressed === "true" && goOn(after(heard())));
  // By the time that the pause between two members is announced, the next is playing.
  player.audio.addEventListener("pause", () => player.audio.paused && (inTurn.ariaPressed = false));
  player.audio.addEventListener("moment", showHead);
  view.addEventListener("scroll", followView);
  new ResizeObserver(followView).observe(view.firstElementChild);
  choose();
}
