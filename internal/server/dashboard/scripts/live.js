import { all } from "./dom.js";

/** How long a response may take, in milliseconds. */
const fetchTimeout = 10_000;

/**
 * Asks for a part of a page. The server has escaped whatever is in it.
 * @param {string | URL} address
 * @param {AbortSignal} signal
 */
async function fetchPart(address, signal) {
  const response = await fetch(address, { signal });
  // The session has ended, or what the page shows has been deleted. Reloading the page will say so. A board's big
  // screen must keep polling instead.
  const gone = [401, 403, 404].includes(response.status);
  if (gone && !document.documentElement.matches(".screen")) location.reload();
  return { ok: response.ok, gone, html: gone ? "" : await response.text() };
}

/**
 * Keeps a part of the page fresh, unless it is paused, out of sight or in use.
 * @param {HTMLElement} part
 */
export async function keepUpdated(part) {
  const [button] = all(`[data-pause="${part.id}"]`, HTMLButtonElement);
  let paused = false;
  let shown = "";
  /** @param {boolean} reached */
  const showState = (reached) => {
    button?.replaceChildren(paused ? "Paused" : reached ? "Live" : "Reconnecting…");
    button?.classList.toggle("halted", paused || !reached);
  };
  button?.addEventListener("click", () => {
    paused = !paused;
    showState(true);
  });
  // Replacing a row would lose a click that is under way, a selection, or the keyboard's place.
  const inUse = () => paused || part.matches(":active, :has(:focus-visible)") || Boolean(getSelection()?.toString());
  // A part says with data-final that it will not change again.
  while (!part.querySelector("[data-final]")) {
    await new Promise((resolve) => setTimeout(resolve, Number(part.dataset.every)));
    if (paused || document.hidden) continue;
    const answer = await fetchPart(part.dataset.live ?? "", AbortSignal.timeout(fetchTimeout)).catch(() => null);
    showState(Boolean(answer?.ok));
    if ((answer?.ok || answer?.gone) && answer.html !== shown && !inUse()) {
      shown = answer.html;
      replace(part, shown);
    }
  }
}

/**
 * Returns where each row of a part is and what it counts, by its name.
 * @param {HTMLElement} part
 */
function rowsOf(part) {
  return new Map(
    all("[data-row]", HTMLElement, part).map((row) => [
      row.dataset.row || row.querySelector("[data-key]")?.textContent,
      { row, top: row.getBoundingClientRect().top, value: row.querySelector("strong, [data-value]")?.textContent },
    ]),
  );
}

/**
 * Gives a part new content. Rows glide to their places.
 * @param {HTMLElement} part
 * @param {string} html
 */
function replace(part, html) {
  const before = rowsOf(part);
  part.innerHTML = html;
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [name, { row, top, value }] of rowsOf(part)) {
    const old = before.get(name);
    if (old && old.top !== top) {
      row.animate({ translate: [`0 ${old.top - top}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" });
    }
    if (old?.value !== value) row.animate([{ backgroundColor: "var(--tint)", offset: 0 }], 900);
  }
}
