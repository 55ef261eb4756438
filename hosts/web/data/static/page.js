// What every view does: showing the line that was asked for, and following the index as it is built.

const POLL_MILLISECONDS = 700;

/** What the server renders at the address, or a notice of why it didn't. */
export async function fetched(address) {
  try {
    const response = await fetch(address);
    const body = await response.text();
    if (response.ok) return body;
    const alert = new DOMParser().parseFromString(body, "text/html").querySelector("[role=alert] .empty");
    return warning(alert?.textContent ?? body);
  } catch {
    return warning(STOPPED);
  }
}

function warning(textContent) {
  return Object.assign(document.createElement("p"), { className: "notice error", textContent }).outerHTML;
}

/** On the way back to a view, the browser puts it where it was. */
function showCited() {
  const cited = document.getElementById("cited") ?? document.querySelector("article > .note .onward");
  if (performance.getEntriesByType("navigation")[0].type === "navigate") cited?.scrollIntoView({ block: "center" });
}

async function followIndex(banner) {
  while (banner.querySelector(".building")) {
    banner.innerHTML = await fetched(banner.dataset.progress);
    if (!banner.querySelector(".building")) return document.dispatchEvent(new Event("indexed"));
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
}

followIndex(document.getElementById("progress"));
showCited();
document.querySelector("[data-dismiss]")?.addEventListener("click", (event) => event.target.closest(".outcome").remove());
document.querySelector("[data-send-on-change]")?.addEventListener("change", (event) => event.currentTarget.submit());
