// Whatever is being typed comes back after a reload, or after a look at another page.

const drafts = keptInTab("drafts", {});
const sentForms = new WeakSet();

const nameOfForm = (form) => `${location.pathname} ${form.getAttribute("id") ?? form.getAttribute("action")}`;
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
// A search form's hidden fields say what the page is showing, which is no part of a draft.
const isDrafted = (field) => field.type !== "file" && (field.type !== "hidden" || field.form.method === "post");
const fieldsOf = (form) => [...form.elements].filter((it) => it.name && it.matches("input, textarea, select") && isDrafted(it));

function isChanged(field) {
  if (field.matches("select")) return field.selectedIndex !== Math.max(0, [...field].findIndex((it) => it.defaultSelected));
  return isTick(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

function keepDrafts() {
  const kept = drafts.read();
  for (const form of document.forms) {
    const fields = fieldsOf(form);
    delete kept[nameOfForm(form)];
    if (sentForms.has(form) || !fields.some(isChanged)) continue;
    kept[nameOfForm(form)] = fields.map((field) => [field.name, isTick(field) ? field.checked : field.value]);
  }
  drafts.write(kept);
}

function restoreDraft(form, draft) {
  // A form whose rows can be added and removed sets their number now.
  form.dispatchEvent(new CustomEvent("restoring", { detail: draft }));
  let outdated = false;
  for (const field of fieldsOf(form)) {
    const at = draft.findIndex(([name]) => name === field.name);
    const property = isTick(field) ? "checked" : "value";
    const [, value] = at < 0 ? [] : draft.splice(at, 1)[0];
    if (value === undefined || value === field[property]) continue;
    field[property] = value;
    // A hidden field says which version the text began from, so the server can refuse to overwrite a newer one.
    if (field.type === "hidden") outdated = true;
    else field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  if (outdated) offerToDiscard(form);
}

function offerToDiscard(form) {
  const offer = document.getElementById("outdated-draft").content.cloneNode(true);
  offer.querySelector("button").addEventListener("click", () => {
    sentForms.add(form);
    form.dispatchEvent(new Event("done", { bubbles: true }));
    location.reload();
  });
  form.prepend(offer);
}

// The tab keeps a draft through any move within the site, so only leaving some other way needs a warning.
let stayingUntil = 0;
const stay = () => (stayingUntil = Date.now() + 1000);
const hasUnsavedText = () =>
  [...document.querySelectorAll("form[data-long]")].some((form) => !sentForms.has(form) && fieldsOf(form).some(isChanged));

document.addEventListener("done", stay);
document.addEventListener("click", ({ target }) => target.closest("a[href], [data-prefer]") && stay(), true);
addEventListener("beforeunload", (event) => hasUnsavedText() && Date.now() > stayingUntil && event.preventDefault());

// On going back, the browser would otherwise fill a form with what has been saved, or even forgotten, since.
for (const form of document.forms) form.autocomplete = "off";

document.addEventListener("input", ({ target }) => target.form && sentForms.delete(target.form));
document.addEventListener("visibilitychange", () => document.hidden && keepDrafts());
addEventListener("pagehide", keepDrafts);
// By now the page's own script is listening.
document.addEventListener("DOMContentLoaded", () => {
  const kept = drafts.read();
  for (const form of document.forms) if (kept[nameOfForm(form)]) restoreDraft(form, kept[nameOfForm(form)]);
});
