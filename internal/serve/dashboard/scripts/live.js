import { all, announce } from "./dom.js";

/** How long an answer may take, and how long a search waits for the next key, in milliseconds. */
const patience = 10_000;
const typingPause = 200;

/**
 * Asks for a part of a page. The server has escaped whatever is in it.
 * @param {string | URL} address
 * @param {AbortSignal} signal
 */
async function fetchPart(address, signal) {
  const response = await fetch(address, { signal });
  // The sign-in has ended, or what the page is about is gone. The whole page can say so.
  if ([401, 403, 404].includes(response.status)) location.reload();
  return { ok: response.ok, html: await response.text() };
}

/**
 * Keeps a part of the page fresh, unless it is paused, out of sight or being selected from.
 * @param {HTMLElement} part
 */
export async function follow(part) {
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
  // A row that is replaced between a press and its release would lose the click.
  const inUse = () => paused || part.matches(":active") || Boolean(getSelection()?.toString());
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, Number(part.dataset.every)));
    if (paused || document.hidden) continue;
    const answer = await fetchPart(part.dataset.live ?? "", AbortSignal.timeout(patience)).catch(() => null);
    showState(Boolean(answer?.ok));
    if (answer?.ok && answer.html !== shown && !inUse()) {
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
 * Gives a part new content. The keyboard keeps its place, and rows glide to theirs.
 * @param {HTMLElement} part
 * @param {string} html
 */
function replace(part, html) {
  const before = rowsOf(part);
  const controls = () => all("a, button", HTMLElement, part);
  const place = controls().findIndex((control) => control.matches(":focus"));
  const focused = controls()[place]?.getAttribute("href");
  part.innerHTML = html;
  const same = controls().find((control) => focused && control.getAttribute("href") === focused);
  (same ?? controls()[place])?.focus({ preventScroll: true });

  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [name, { row, top, value }] of rowsOf(part)) {
    const old = before.get(name);
    if (old && old.top !== top) {
      row.animate({ translate: [`0 ${old.top - top}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" });
    }
    if (old?.value !== value) row.animate([{ backgroundColor: "var(--tint)", offset: 0 }], 900);
  }
}

/**
 * Has a search form update its list as it is changed, and the address with it.
 * @param {HTMLFormElement} form
 */
export function searchWhileTyping(form) {
  const part = document.getElementById(form.dataset.updates ?? "");
  let latest = new AbortController();
  let timer = 0;
  const search = async () => {
    const address = new URL(form.action);
    for (const [name, value] of new FormData(form)) {
      if (value) address.searchParams.append(name, String(value));
    }
    history.replaceState(null, "", address);
    address.searchParams.set("part", part?.id ?? "");
    latest.abort();
    latest = new AbortController();
    const answer = await fetchPart(address, latest.signal).catch(() => null);
    if (!answer || !part) return;
    part.innerHTML = answer.html;
    announce(`${part.querySelectorAll("li").length} shown`);
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, typingPause);
  });
}
