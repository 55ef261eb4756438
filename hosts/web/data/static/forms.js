// Sending the forms that change memory, and keeping one's place and typed text from view to view.
// This is no module, so that it runs before anything can be clicked.

const STOPPED = "memsearch has stopped. Run memsearch ui again, and open the address that it prints.";
const DOUBLE_CLICK_MILLISECONDS = 900;
const sent = JSON.parse(sessionStorage.sent ?? "{}");
const state = document.documentElement.classList;
let clickTimer;

/** The second half of a double click would land on whatever the first half has brought up. */
function ignoreClicksUntil(time) {
  if (time <= Date.now()) return;
  state.add("clicked");
  clearTimeout(clickTimer);
  clickTimer = setTimeout(() => state.remove("clicked"), time - Date.now());
}

/** After a slow answer, the second click may still come just as that appears. */
const afterAnswer = (clicked) => Math.max(clicked + DOUBLE_CLICK_MILLISECONDS, Date.now() + DOUBLE_CLICK_MILLISECONDS / 2);

/** A preview or a refusal opens over the view, which keeps all that was typed and leaves nothing to go back to. */
function showOver(html) {
  const dialog = document.querySelector("dialog");
  const answer = new DOMParser().parseFromString(html, "text/html");
  dialog.replaceChildren(...(answer.getElementById("view") ?? answer.body).childNodes);
  dialog.close();
  dialog.showModal();
  dialog.scrollTop = 0;
}

async function send(event) {
  const form = event.target;
  const method = event.submitter?.formMethod || form.method;
  const time = Date.now();
  if (method === "dialog") ignoreClicksUntil(time + DOUBLE_CLICK_MILLISECONDS);
  if (method !== "post") return;
  event.preventDefault();
  if (state.contains("sending")) return;
  state.add("sending");
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const answer = await fetch(form.getAttribute("action"), { method: "POST", body, headers: { Prefer: "return=minimal" } });
    if (answer.headers.has("Location")) {
      sessionStorage.sent = JSON.stringify({ time, path: location.pathname, top: scrollY });
      const onward = new URL(answer.headers.get("Location"), location);
      // The view of one line is of no use once that has changed, so Back leads past it.
      return location.pathname.endsWith("/line") ? location.replace(onward) : location.assign(onward);
    }
    showOver(await answer.text());
  } catch {
    showOver(STOPPED);
  }
  ignoreClicksUntil(afterAnswer(time));
  state.remove("sending");
}

const keyOf = (field) => `${location.pathname} ${field.dataset.keep}`;
const isTick = (field) => field.type === "checkbox";

function keepFields() {
  for (const field of document.querySelectorAll("[data-keep]")) {
    if (isTick(field) ? field.checked : field.value !== field.defaultValue) sessionStorage[keyOf(field)] = field.value;
    else sessionStorage.removeItem(keyOf(field));
  }
}

function restoreFields() {
  for (const field of document.querySelectorAll("[data-keep]")) {
    const kept = sessionStorage[keyOf(field)];
    if (kept !== undefined) Object.assign(field, isTick(field) ? { checked: true } : { value: kept });
  }
}

/** A banner tells of a change once. Coming back to the view later doesn't bring it up again. */
function showOutcomeOnce() {
  const address = new URL(location);
  if (!address.searchParams.has("done")) return;
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
  if (sent.path === location.pathname) scrollTo(0, sent.top);
}

if (location.search.includes("done=")) ignoreClicksUntil(afterAnswer(sent.time ?? 0));
document.addEventListener("submit", send);
document.addEventListener("DOMContentLoaded", () => {
  restoreFields();
  showOutcomeOnce();
  document.addEventListener("input", keepFields);
  document.addEventListener("change", keepFields);
  document.dispatchEvent(new Event("restored"));
});
// A browser may bring a view back as it was left, with lines and buttons that are gone by now.
addEventListener("pageshow", (event) => event.persisted && location.reload());
