// What the editor and the mission's form share: care for unsaved text, Ctrl+S, and the preview.

const editor = document.getElementById("editor");
const isUnsaved = () => fieldsOf(editor).some(isChanged);
const replacesText = (form) => Boolean(form.closest("[data-replaces-text]"));

editor.addEventListener("input", () => {
  editor.querySelector(".error")?.remove();
  editor.querySelector("output").replaceChildren();
  editor.querySelector("[data-if-unsaved]").hidden = !isUnsaved();
});
editor.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-discard]") || !confirm(editor.dataset.unsaved)) return;
  editor.reset();
  location.reload();
});
document.addEventListener("sending", (event) => {
  if (replacesText(event.target) && isUnsaved() && !confirm(editor.dataset.unsaved)) event.preventDefault();
});
document.addEventListener("done", ({ target }) => replacesText(target) && editor.reset());

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  editor.requestSubmit(document.getElementById("save"));
});
document.getElementById("preview")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of new FormData(editor)) formData.append(name, value);
});
