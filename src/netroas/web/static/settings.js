// Copying a template, and showing that a slow link is at work.

// Browsers give the clipboard only to localhost and HTTPS. Elsewhere, a tap selects the text.
document.documentElement.classList.toggle("can-copy", Boolean(navigator.clipboard));
document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset.copied) return;
  await navigator.clipboard.writeText(button.nextElementSibling.textContent);
  button.textContent = button.dataset.copied;
});

for (const link of document.querySelectorAll("[data-slow]")) {
  link.addEventListener("click", () => (link.ariaBusy = "true"));
  addEventListener("pageshow", () => (link.ariaBusy = null));
}
