import { all } from "./dom.js";
import { enhanceForms } from "./forms.js";

/** Tells the server the viewer's time zone, and reloads a page that was rendered for another zone. */
function saveTimeZone() {
  const { zoneCookie, zone } = document.documentElement.dataset;
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const known = () => document.cookie.split("; ").includes(`${zoneCookie}=${own}`);
  if (!zoneCookie || known()) return;
  const secure = zoneCookie.startsWith("__Host-") ? "; Secure" : "";
  // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store needs https.
  document.cookie = `${zoneCookie}=${own}; Path=/; Max-Age=31536000; SameSite=Lax${secure}`;
  if (zone && zone !== own && known()) location.reload();
}

/** Closes a menu on Escape, and on a click elsewhere. */
function closeMenus() {
  const open = () => all("details.menu[open]", HTMLDetailsElement);
  document.addEventListener("click", (event) => {
    for (const menu of open()) menu.open = event.composedPath().includes(menu);
  });
  document.addEventListener("keydown", (event) => {
    for (const menu of event.key === "Escape" ? open() : []) {
      menu.open = false;
      menu.querySelector("summary")?.focus();
    }
  });
}

// This page answers a form that has not been carried out. Replacing its history entry makes a reload open it afresh.
if (document.querySelector("[data-posted]")) history.replaceState(null, "", location.href);
// A screen reader says only what changes in a status, not what it loads with.
// Only the text is put in anew, so that the button beside it stays under the pointer and keeps its focus.
for (const text of all(".toast span", HTMLElement)) setTimeout(() => text.replaceChildren(text.textContent), 200);

saveTimeZone();
closeMenus();
enhanceForms();
