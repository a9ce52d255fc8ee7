import { all, announce, element } from "./dom.js";

/** Adds the extras that need a script: copy buttons, "select all", and a guard against a double click. */
export function enhanceForms() {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-copy]");
    if (button instanceof HTMLElement) void copy(button);
    if (target instanceof HTMLInputElement && target.readOnly) target.select();
  });
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement) || !target.form) return;
    keepOneExpiry(target, target.form);
    countSelected(target.form, target);
    if (target.matches(".link > :checked")) showAboveActions(target, target.form);
  });
  document.addEventListener("submit", sendOnce);
  // The back button restores a page as it was left, with its form still marked as busy.
  addEventListener("pageshow", () => {
    for (const form of document.forms) {
      form.ariaBusy = null;
      countSelected(form);
    }
  });
}

/** @param {SubmitEvent} event */
function sendOnce(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => form.removeAttribute("aria-busy"), 3000); // in case the sending is stopped
}

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy ?? "";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyWithoutHTTPS(text)) return announce("Could not copy");
    button.focus();
  }
  announce("Copied");
  for (const copied of [true, false]) {
    button.classList.toggle("copied", copied);
    button.querySelector("use")?.setAttribute("href", copied ? "#check" : "#copy");
    if (button.lastChild instanceof Text) button.lastChild.data = copied ? "Copied" : "Copy";
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

/** @param {string} text */
function copyWithoutHTTPS(text) {
  const holder = document.body.appendChild(element("span", text));
  getSelection()?.selectAllChildren(holder);
  const copied = document.execCommand("copy");
  holder.remove();
  return copied;
}

/**
 * Clears the other ways to give an expiry, once one is used.
 * @param {HTMLInputElement | HTMLSelectElement} changed
 * @param {HTMLFormElement} form
 */
function keepOneExpiry(changed, form) {
  const ways = [...form.querySelectorAll("[name=never], [name=renews], [name=expires_in], [name=expires_at]")];
  if (!ways.includes(changed) || !new FormData(form).get(changed.name)) return;
  for (const way of ways.filter((other) => other !== changed)) {
    if (way instanceof HTMLInputElement && way.type === "checkbox") way.checked = false;
    else if (way instanceof HTMLInputElement || way instanceof HTMLSelectElement) way.value = "";
  }
}

/**
 * Scrolls a row that has just been ticked out from under the bar of actions.
 * @param {Element} box
 * @param {HTMLFormElement} form
 */
function showAboveActions(box, form) {
  const [bar] = all(".bulk", HTMLElement, form);
  if (!bar || !box.parentElement) return;
  const rowEnd = box.parentElement.getBoundingClientRect().bottom;
  const barStart = innerHeight - bar.offsetHeight - Number.parseFloat(getComputedStyle(bar).bottom);
  if (rowEnd > barStart) scrollBy(0, rowEnd - barStart);
}

/**
 * Keeps a list's "select all" in step with its rows.
 * @param {HTMLFormElement} form
 * @param {Element} [changed]
 */
function countSelected(form, changed) {
  const [every] = all("[data-select-all]", HTMLInputElement, form);
  if (!every) return;
  const boxes = all(".link > input", HTMLInputElement, form);
  const [matching] = all("[name=matching]", HTMLInputElement, form);
  const whole = changed === every ? every : changed === matching && matching?.checked ? matching : null;
  if (whole) for (const box of boxes) box.checked = whole.checked;
  const selected = boxes.filter((box) => box.checked).length;
  if (matching && selected < boxes.length) matching.checked = false;
  every.checked = selected === boxes.length;
  every.indeterminate = selected > 0 && !every.checked;
  form.querySelector("[data-selected]")?.replaceChildren(`${matching?.checked ? "All" : selected} selected`);
}
