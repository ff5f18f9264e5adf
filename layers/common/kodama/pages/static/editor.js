const editor = document.getElementById("editor");
const box = editor.elements.text;
const verdict = document.getElementById("verdict");
const toLine = editor.querySelector("[data-to-line]");

let saved = box.defaultValue;
let timer;

async function check() {
  const text = box.value;
  const answer = await post(editor.dataset.check, { text });
  if (text !== box.value) return;
  verdict.textContent = answer.error ?? answer.note;
  verdict.classList.toggle("wrong", Boolean(answer.error));
  box.ariaInvalid = String(Boolean(answer.error));
  toLine.hidden = !answer.line;
  toLine.value = answer.line;
}

box.addEventListener("input", () => {
  editor.querySelector(".error")?.remove();
  clearTimeout(timer);
  timer = setTimeout(check, 400);
});
toLine.addEventListener("click", () => {
  const lines = box.value.split("\n").slice(0, Number(toLine.value));
  const end = lines.join("\n").length;
  box.setSelectionRange(end - lines.at(-1).length, end);
  box.focus();
});
editor.querySelector("[data-example]")?.addEventListener("click", () => {
  box.value ||= box.placeholder;
  box.focus();
  check();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  editor.requestSubmit(document.getElementById("save"));
});
document.getElementById("preview")?.addEventListener("formdata", ({ formData }) => formData.set("text", box.value));
editor.addEventListener("done", () => (saved = box.value));
addEventListener("beforeunload", (event) => box.value !== saved && event.preventDefault());

if (box.value) check();
