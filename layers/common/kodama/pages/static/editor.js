// The editor's text: checking it as it is typed, and going to a mistake's line.

const CHECK_AFTER_MS = 1000;
const box = editor.elements.text;
const verdict = document.getElementById("verdict");
const toLine = editor.querySelector("[data-to-line]");

let timer;

async function check() {
  const text = box.value;
  const answer = await post(editor.dataset.check, { text });
  if (text !== box.value) return;
  verdict.textContent = answer.error ?? answer.note;
  verdict.classList.toggle("wrong", Boolean(answer.error || answer.line));
  box.ariaInvalid = String(Boolean(answer.error));
  toLine.hidden = !answer.line;
  toLine.value = answer.line;
}

/** Measured in a copy of the box, since long lines wrap. */
function heightOf(text) {
  const copy = Object.assign(document.createElement("textarea"), { className: "ruler", value: text, lang: box.lang });
  copy.style.width = `${box.clientWidth}px`;
  editor.append(copy);
  const height = copy.scrollHeight;
  copy.remove();
  return height;
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(check, CHECK_AFTER_MS);
});
toLine.addEventListener("click", () => {
  const lines = box.value.split("\n").slice(0, Number(toLine.value));
  const end = lines.join("\n").length;
  const start = end - lines.at(-1).length;
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, end);
  box.scrollTop = heightOf(box.value.slice(0, start)) - box.clientHeight / 2;
  box.scrollIntoView({ block: "nearest" });
});
editor.querySelector("[data-example]")?.addEventListener("click", () => {
  box.value ||= box.placeholder;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});
