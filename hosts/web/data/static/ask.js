// Search as you type. One search runs at a time, and what was typed meanwhile follows it.

import { fill } from "./page.js";

const PAUSE_MILLISECONDS = 80;
const form = document.getElementById("ask");
const results = document.getElementById("results");
let wanted = null;
let timer;

async function search(count = "") {
  clearTimeout(timer);
  const running = wanted !== null;
  wanted = String(new URLSearchParams([...new FormData(form), ["k", count]].filter(([, value]) => value)));
  if (running) return;
  results.ariaBusy = "true";
  for (let asked = null; asked !== wanted; ) {
    asked = wanted;
    await fill(results, `results?${asked}`);
  }
  history.replaceState(null, "", wanted ? `./?${wanted}` : "./");
  wanted = results.ariaBusy = null;
}

function searchSoon(event) {
  clearTimeout(timer);
  // Pinyin on its way to becoming Chinese is no question yet.
  if (!event.isComposing) timer = setTimeout(search, PAUSE_MILLISECONDS);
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
