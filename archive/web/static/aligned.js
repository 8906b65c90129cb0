// Two aligned melodies: the one that is silent keeps to the same place, ready to take over.
const player = await import(document.querySelector("script[src*='player.js']").src);
const box = document.querySelector(".aligned");
const LONGEST_STEP_S = 0.4;

function samePlace(places, timeS) {
  const distance = ([ownS]) => Math.abs(ownS - timeS);
  const nearest = places.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  return Math.max(nearest[1] + (distance(nearest) < LONGEST_STEP_S ? timeS - nearest[0] : 0), 0);
}

if (box) {
  const buttons = [...box.querySelectorAll(".side .play")];
  const timelines = [...box.querySelectorAll("[data-timeline]")];
  const places = timelines.map((each) => JSON.parse(each.dataset.places));
  const heard = () => timelines.findIndex((each) => each.dataset.timeline === player.sound);

  player.audio.addEventListener("moment", () => {
    const side = heard();
    timelines.forEach((each, number) => each.classList.toggle("silent", number !== side));
    if (places[side]?.length) player.placeHead(timelines[1 - side], samePlace(places[side], player.audio.currentTime));
  });
  player.audio.addEventListener("playing", () => buttons.forEach((each) => player.prepare(each.dataset.sound)), { once: true });
  box.querySelector("[data-switch]").addEventListener("click", () => player.press(buttons[heard() === 0 ? 1 : 0]));
  box.addEventListener("click", ({ target }) => target.type === "range" && player.sound && player.play());
}
