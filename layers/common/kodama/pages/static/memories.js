// Editing a memory in place, and dropping a file anywhere on the page to 
function setEditing(memory, on) {
  memory.querySelector(".editing").hidden = !on;
  for (const part of memory.querySelectorAll(".words, .tools")) part.hidden = on;
  memory.querySelector(on ? "textarea" : "[data-edit]").focus();
}

for (const memory of document.querySelectorAll(".memory")) {
  const form = memory.querySelector(".editing");
  memory.querySelector("[data-edit]").addEventListener("click", () => setEditing(memory, true));
  form.addEventListener("reset", () => setEditing(memory, false));
  form.addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && form.reset());
}

const upload = document.getElementById("import");
const picker = upload.elements.file;

function read() {
  if (!picker.files.length) return;
  upload.querySelector("[data-file-name]").textContent = picker.files[0].name;
  upload.requestSubmit(upload.querySelector('[value="read"]'));
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.dataset.dropping = upload.dataset.drop;
});
document.addEventListener("dragleave", () => delete document.body.dataset.dropping);
document.addEventListener("drop", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  delete document.body.dataset.dropping;
  const first = new DataTransfer();
  first.items.add(event.dataTransfer.files[0]);
  picker.files = first.files;
  upload.closest("dialog:not([open])")?.showModal();
  read();
});
picker.addEventListener("change", read);
// A count that was made with other options no longer says what would be stored.
upload.addEventListener("input", () => upload.querySelector("output").replaceChildren());
