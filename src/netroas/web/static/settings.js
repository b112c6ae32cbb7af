// Copying a template, and showing that a slow link is at work.

for (const button of document.querySelectorAll("[data-copied]")) {
  // Browsers give the clipboard only to localhost and HTTPS. Elsewhere, a tap selects the text.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.nextElementSibling.textContent);
    button.textContent = button.dataset.copied;
  });
}

for (const link of document.querySelectorAll("[data-slow]")) {
  link.addEventListener("click", () => (link.ariaBusy = "true"));
  addEventListener("pageshow", () => (link.ariaBusy = null));
}
