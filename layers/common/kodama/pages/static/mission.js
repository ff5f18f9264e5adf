// The rows of the mission's lists.

const boxesIn = (list) => [...list.querySelectorAll("li textarea")];

function addRow(list) {
  list.querySelector("ul").append(list.querySelector("template").content.cloneNode(true));
  return boxesIn(list).at(-1);
}

/** The row stays in the form, empty, so that its removal counts as an unsaved change. Empty rows aren't saved. */
function removeRow(box) {
  box.value = "";
  box.closest("li").hidden = true;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

for (const list of editor.querySelectorAll("[data-list]")) {
  list.addEventListener("click", ({ target }) => {
    if (target.closest("[data-add]")) addRow(list).focus();
    if (!target.closest("[data-remove]")) return;
    removeRow(target.closest("li").querySelector("textarea"));
    list.querySelector("[data-add]").focus();
  });
  editor.addEventListener("restoring", ({ detail: draft }) => {
    const texts = draft.filter(([name]) => name === list.dataset.list).map(([, text]) => text);
    while (boxesIn(list).length < texts.length) addRow(list);
    boxesIn(list).forEach((box, place) => !texts[place] && (place || box.value) && removeRow(box));
  });
}

// A restored draft may have text in a part that is folded away.
editor.addEventListener("input", ({ target }) => target.closest("details")?.setAttribute("open", ""));
