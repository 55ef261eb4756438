// Deciding on proposals by keyboard, and keeping the focus from one decision to the next.

const form = document.getElementById("proposals");
const cards = [...document.querySelectorAll(".proposal")];
const tick = (card) => card.querySelector("[name=chosen]");
const current = () => document.activeElement.closest(".proposal");

function move(step) {
  const card = current() ? cards[cards.indexOf(current()) + step] : cards[0];
  card?.focus();
  card?.scrollIntoView({ block: "nearest" });
}

function edit(card) {
  const text = card?.querySelector("textarea");
  text?.focus();
  text?.setSelectionRange(text.value.length, text.value.length);
}

function showTicks() {
  const count = cards.filter((card) => tick(card).checked).length;
  for (const button of form.querySelectorAll("button[value=chosen]")) button.disabled = !count;
  Object.assign(document.getElementById("all"), { checked: count === cards.length });
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => current() && tick(current()).click(),
  e: () => edit(current()),
  a: () => current()?.querySelector("[name=accept]").click(),
  r: () => current()?.querySelector("[name=reject]").click(),
  A: () => form.querySelector("[name=accept][value=chosen]").click(),
  R: () => form.querySelector("[name=reject][value=chosen]").click(),
};

function pressed(event) {
  if (event.isComposing || event.target.closest("dialog")) return;
  const command = event.ctrlKey || event.metaKey;
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") current().focus();
    if (event.key === "Enter" && command) KEYS.a();
  } else if (Object.hasOwn(KEYS, event.key) && !command && !event.altKey && (!event.repeat || "jk".includes(event.key))) {
    event.preventDefault();
    KEYS[event.key]();
  }
}

function keepFocus(event) {
  sessionStorage.card = cards.indexOf(event.submitter.closest(".proposal"));
}

function resume() {
  showTicks();
  const place = Number(sessionStorage.card);
  if (place >= 0 && document.querySelector(".outcome")) cards[Math.min(place, cards.length - 1)].focus();
  sessionStorage.removeItem("card");
}

if (form) {
  document.addEventListener("keydown", pressed);
  document.addEventListener("restored", resume);
  form.addEventListener("submit", keepFocus);
  form.addEventListener("click", (event) => event.target.matches("[data-edit]") && edit(event.target.closest(".proposal")));
  form.addEventListener("change", (event) => {
    if (event.target.id === "all") for (const card of cards) tick(card).checked = event.target.checked;
    showTicks();
  });
}
