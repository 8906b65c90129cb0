// An item's score. It marks the notes that are being heard, and plays from one that is clicked.
const player = await import(document.querySelector("script[src*='player.js']").src);
const { audio, playFrom } = player;

const INSIDE_S = 0.005; // A player may land just before the time that it was given.
const box = document.querySelector("[data-staff]");
const notes = [];
let marked = [];

async function draw() {
  const width = Math.min(box.clientWidth, 2000);
  for (let sheet = 1, sheets = 1; sheet <= sheets; sheet++) {
    const reply = await fetch(`${box.dataset.staff}?sheet=${sheet}&width=${width}`);
    const answer = await reply.json();
    if (!reply.ok) throw new Error(answer.error);
    box.insertAdjacentHTML("beforeend", answer.svg);
    notes.push(...answer.notes.map((each) => ({ ...each, shape: document.getElementById(each.id) })).filter((each) => each.shape));
    sheets = answer.sheets;
  }
}

audio.addEventListener("moment", () => {
  const now = player.sound === box.dataset.plays ? audio.currentTime : -1;
  const heard = notes.filter((each) => each.start_s <= now && now < each.end_s).map((each) => each.shape);
  if (heard.length === marked.length && heard.every((each, at) => each === marked[at])) return;
  for (const shape of marked) shape.classList.remove("heard");
  for (const shape of (marked = heard)) shape.classList.add("heard");
  if (!heard.length) return;
  const [note, view] = [heard[0], box].map((each) => each.getBoundingClientRect());
  if (note.top < view.top || note.bottom > view.bottom) box.scrollTop += note.top - view.top - view.height / 4;
});

// A note's head is too small for a finger, so the nearest is meant.
box.addEventListener("click", ({ clientX, clientY }) => {
  const distances = notes.map(({ shape }) => {
    const { x, y, width, height } = (shape.querySelector(".mei-notehead") ?? shape).getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  });
  const nearest = notes[distances.indexOf(distances.reduce((one, other) => Math.min(one, other), 40))];
  if (nearest) playFrom(box.dataset.plays, box.dataset.title, nearest.start_s + INSIDE_S);
});

draw().catch((error) => {
  box.after(Object.assign(document.createElement("p"), { className: "notice", textContent: `${box.dataset.failed} ${error.message}` }));
});
