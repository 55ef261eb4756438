// What every view does: showing the line that was asked for, and following the index as it is built.

const POLL_MILLISECONDS = 700;

/** Fill the element with what the server renders at the address. */
export async function fill(element, address) {
  try {
    const response = await fetch(address);
    const body = await response.text();
    if (response.ok) {
      element.innerHTML = body;
    } else {
      const alert = new DOMParser().parseFromString(body, "text/html").querySelector("[role=alert] .empty");
      warn(element, alert?.textContent ?? body);
    }
  } catch {
    warn(element, "memsearch has stopped. Run memsearch ui again, and open the address that it prints.");
  }
}

function warn(element, textContent) {
  element.replaceChildren(Object.assign(document.createElement("p"), { className: "notice error", textContent }));
}

async function followIndex(banner) {
  while (banner.querySelector(".building")) {
    await fill(banner, banner.dataset.progress);
    if (!banner.querySelector(".building")) return document.dispatchEvent(new Event("indexed"));
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
}

followIndex(document.getElementById("progress"));
document.querySelector("article > .note .wanted")?.scrollIntoView({ block: "center" });
document.querySelector("[data-dismiss]")?.addEventListener("click", (event) => event.target.closest(".outcome").remove());
document.querySelector("[data-send-on-change]")?.addEventListener("change", (event) => event.currentTarget.submit());
