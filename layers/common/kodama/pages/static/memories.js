// Editing a memory in place, counting a long entry's characters, and the calendar's rows that scroll sideways.

function setEditing(memory, on) {
  memory.querySelector(".editing").hidden = !on;
  for (const part of memory.querySelectorAll(".words, .tools")) part.hidden = on;
}

for (const form of document.querySelectorAll(".memory .editing")) {
  const memory = form.closest(".memory");
  const { text, seen } = form.elements;
  const opener = memory.querySelector("[data-edit]");
  opener.addEventListener("click", () => {
    setEditing(memory, true);
    text.focus();
  });
  form.addEventListener("reset", () => {
    // A restored draft brought its own version with it, and a reset leaves hidden fields alone.
    seen.value = seen.dataset.current;
    setEditing(memory, false);
    opener.focus();
  });
  form.addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && form.reset());
  // Restoring a draft fires this too.
  form.addEventListener("input", () => setEditing(memory, true));
}

const length = document.getElementById("length");
if (length) {
  const { text } = length.closest("form").elements;
  const count = () => {
    const characters = [...text.value].length;
    length.textContent = length.dataset.pattern.replace("#", characters.toLocaleString("en"));
    length.classList.toggle("over", characters > Number(length.dataset.most));
  };
  text.addEventListener("input", count);
  count();
}

// A photo's address lasts only minutes. The entry's own page has a fresh one.
for (const photo of document.querySelectorAll(".memory .photo")) {
  const offerAgain = () => {
    photo.hidden = true;
    photo.nextElementSibling.hidden = false;
  };
  photo.addEventListener("error", offerAgain);
}

for (const strip of document.querySelectorAll(".strip")) {
  const chosen = strip.querySelector('[aria-current="true"]');
  if (chosen) strip.scrollLeft = chosen.offsetLeft - (strip.clientWidth - chosen.offsetWidth) / 2;
}
