// What pages need besides links and forms: slow parts, uploads, and following a sync.

const REFRESH_MS = 2000;
const KEEP_FRESH_MS = 5000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

async function fetchPage(url) {
  const response = await fetch(url);
  if (response.redirected) location.reload(); // the session has ended
  if (!response.ok) {
    const isBusy = response.status === 503 && response.headers.has("Retry-After");
    throw Object.assign(new Error((await response.json()).detail), { isBusy });
  }
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// A page is made of several reports, which warn of much the same.
function dropRepeatedWarnings() {
  const told = new Set();
  for (const note of [...all("main > [data-once]"), ...all("main > * [data-once]")]) {
    if (told.has(note.textContent)) note.remove();
    told.add(note.textContent);
  }
}

async function loadPart(holder) {
  try {
    const part = await fetchPage(holder.dataset.load);
    const slots = new Map(all("[data-slot]").map((slot) => [slot.dataset.slot, slot]));
    for (const template of all("template", part)) {
      slots.get(template.dataset.slot)?.replaceChildren(template.content);
    }
    dropRepeatedWarnings();
    document.dispatchEvent(new Event("part-loaded"));
  } catch (error) {
    const note = error.isBusy
      ? { className: "loading", role: "status", textContent: error.message }
      : { className: "note bad", role: "alert", textContent: `${document.body.dataset.failed} ${error.message}` };
    holder.replaceChildren(Object.assign(document.createElement("p"), note));
    if (error.isBusy) setTimeout(() => loadPart(holder), REFRESH_MS);
  }
}

// What has the focus is found again in the new part, by its id or by where it leads.
function renew(old, fresh) {
  for (const { id } of all("details[id][open]", old)) fresh?.querySelector(`#${id}`)?.setAttribute("open", "");
  if (!fresh || old.isEqualNode(fresh)) return;
  const focused = old.contains(document.activeElement) && document.activeElement;
  old.replaceWith(fresh);
  if (!focused) return;
  const mark = (element) => element.id || element.getAttribute("href") || element.tagName;
  const twin = all("*", fresh).find((element) => mark(element) === mark(focused)) ?? fresh;
  if (twin.tabIndex < 0) twin.tabIndex = -1;
  twin.focus({ preventScroll: true });
}

async function followSync() {
  while (document.querySelector("[data-busy]")) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const fresh = await fetchPage(location.href).catch(() => null);
    if (!fresh) continue;
    for (const old of all("[data-live]")) renew(old, fresh.getElementById(old.id));
    if (!document.querySelector("[data-busy]")) all("[data-load]").forEach(loadPart);
  }
}

// Figures that have stopped must not pass for a quiet hour, so the note above them then shows.
async function keepFresh(holder) {
  const note = holder.previousElementSibling;
  note.dataset.silent ??= note.textContent;
  const fresh = await fetchPage(holder.dataset.fresh).catch((error) => {
    note.textContent = error.isBusy ? error.message : note.dataset.silent;
  });
  renew(holder.firstElementChild, fresh?.body.firstElementChild);
  note.hidden = Boolean(fresh);
  // No frame comes while the page is hidden.
  setTimeout(() => requestAnimationFrame(() => keepFresh(holder)), KEEP_FRESH_MS);
}

function sendFiles({ target: input }) {
  const { form, files } = input;
  const bytes = [...files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(bytes > form.dataset.mostBytes ? form.dataset.tooLarge : "");
  all("[name=saved_at]", form).forEach((old) => old.remove());
  for (const file of files) {
    const fields = { type: "hidden", name: "saved_at", value: file.lastModified / 1000 };
    form.append(Object.assign(document.createElement("input"), fields));
  }
  if (files.length) form.requestSubmit();
}

document.querySelector(".drop input[type=file]")?.addEventListener("change", sendFiles);

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  else event.target.ariaBusy = "true";
});
// The Back button restores a page as it was left.
addEventListener("pageshow", () => all("form").forEach((form) => (form.ariaBusy = null)));

for (const type of ["click", "keydown"]) {
  document.addEventListener(type, ({ key, target }) => {
    for (const menu of all(".menu[open]")) menu.open = key !== "Escape" && menu.contains(target);
  });
}

// On a phone, the current choice may be out of sight in its row.
for (const choice of all(".segments [aria-current], .tabs [aria-current], [aria-sort]")) {
  const row = choice.parentElement;
  const offset = choice.getBoundingClientRect().left - row.getBoundingClientRect().left;
  row.scrollLeft = offset - (row.clientWidth - choice.clientWidth) / 2;
}

dropRepeatedWarnings();
// The parts push down a wrong field, and may bring what the address points at.
Promise.all(all("[data-load]").map(loadPart)).then(() => {
  const wrong = document.querySelector(".menu [aria-invalid]");
  if (wrong) wrong.scrollIntoView({ block: "center" });
  else if (!scrollY) document.getElementById(location.hash.slice(1))?.scrollIntoView();
});
all("[data-fresh]").forEach(keepFresh);
followSync();
