// The bar that says what was just done. What can be undone stays in it, in every tab, for as long as it can.

const newsBar = document.getElementById("news");
const keptNews = keptIn(localStorage, "news", []);
const PASSING_MS = 6000;

function announce(text, undo) {
  const until = Date.now() + (undo ? 1000 * newsBar.dataset.undoSeconds : 4 * PASSING_MS);
  keptNews.write([{ text, undo, until, isNew: true }, ...keptNews.read()]);
}

function withdrawUndo(address) {
  keptNews.write(keptNews.read().filter(({ undo }) => undo !== address));
}

function drawNews({ text, undo, until, isNew }) {
  const toast = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  const form = toast.querySelector("form");
  const dismiss = () => (withdrawUndo(undo), toast.remove());
  toast.querySelector("span").textContent = text;
  toast.querySelector("[data-close]").addEventListener("click", dismiss);
  form.setAttribute("action", undo);
  form.addEventListener("done", () => withdrawUndo(undo));
  if (!undo) form.remove();
  setTimeout(dismiss, undo ? until - Date.now() : PASSING_MS);
  newsBar.append(toast);
  if (undo && isNew) form.querySelector("button").focus({ preventScroll: true });
}

/** The page makes room for the bar, so that it covers nothing. */
function makeRoomForNews() {
  document.documentElement.style.setProperty("--news", `${newsBar.offsetHeight}px`);
}

function showNews() {
  const current = keptNews.read().filter(({ until }) => until > Date.now());
  keptNews.write(current.filter(({ undo }) => undo).map((news) => ({ ...news, isNew: false })));
  newsBar.replaceChildren();
  current.forEach(drawNews);
  makeRoomForNews();
  new ResizeObserver(makeRoomForNews).observe(newsBar);
}
