// Search as you type. One search runs at a time, and what was typed meanwhile follows it.

import { fetched } from "./page.js";

const PAUSE_MILLISECONDS = 80;
const form = document.getElementById("ask");
const results = document.getElementById("results");
let wanted = "";
let running = false;
let timer;

/** The address says at once what the form does, so that Back finds it again wherever one clicks next. */
function want(count = "") {
  clearTimeout(timer);
  wanted = String(new URLSearchParams([...new FormData(form), ["k", count]].filter(([, value]) => value)));
  history.replaceState(null, "", wanted ? `./?${wanted}` : "./");
}

async function search(count) {
  want(count);
  if (running) return;
  running = true;
  results.ariaBusy = "true";
  let asked, html;
  while (asked !== wanted) html = await fetched(`results?${(asked = wanted)}`);
  results.innerHTML = html;
  results.ariaBusy = null;
  running = false;
}

function searchSoon(event) {
  // Pinyin on its way to becoming Chinese is no question yet.
  if (event.isComposing) return clearTimeout(timer);
  // What one session gets must never stand under the name of another.
  if (["as", "chat"].includes(event.target.name)) results.replaceChildren();
  want();
  timer = setTimeout(search, PAUSE_MILLISECONDS);
}

form.addEventListener("input", searchSoon);
form.addEventListener("compositionend", searchSoon);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
results.addEventListener("click", (event) => {
  if (!event.target.dataset.more) return;
  event.preventDefault();
  search(event.target.dataset.more);
});
document.addEventListener("indexed", () => form.elements.q.value && search());
document.addEventListener("keydown", (event) => {
  const stops = [form.elements.q, ...results.querySelectorAll(".hit")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
