// Menus close as people expect, and a search's forms show that search after Back.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

for (const kind of ["pointerdown", "focusin"]) {
  document.addEventListener(kind, (event) => closeMenus(event.target));
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  document.querySelector("details.menu[open] > summary")?.focus();
  closeMenus(null);
});

window.addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  closeMenus(null);
  for (const form of document.querySelectorAll("form[autocomplete=off], form[role=search]")) {
    if (form.method === "get") form.reset();
  }
});
