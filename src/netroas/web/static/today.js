// Keeps Today up to date while it can be seen, leaving the focus and what is open as they were.

const REFRESH_MS = 5000;
const holder = document.querySelector("[data-today]");
const failure = document.getElementById("today-failed");
let shown;

function show(html) {
  const focused = holder.contains(document.activeElement) && document.activeElement.id;
  const opened = [...holder.querySelectorAll("details[open]")].map((details) => details.id);
  holder.innerHTML = shown = html;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  // A sale that had the focus may have left the list.
  if (focused) (document.getElementById(focused) ?? holder).focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(holder.dataset.today);
  if (response.redirected) return location.reload(); // the session has ended
  if (!response.ok) throw new Error(response.statusText);
  const html = await response.text();
  if (html !== shown) show(html);
}

while (true) {
  // Figures that have stopped must not pass for a quiet hour.
  failure.hidden = await refresh().then(() => true, () => false);
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  // No frame is drawn for a hidden page.
  await new Promise(requestAnimationFrame);
}
