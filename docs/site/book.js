// On a phone, choosing a section closes the drawer that lists them.
document.addEventListener("click", (event) => {
  if (event.target.closest("a[href^='#']")) event.target.closest("dialog")?.close();
});
