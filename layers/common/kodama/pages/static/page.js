// What every page does: forms that keep their text on a mistake, menus, and the language and theme.

const YEAR = 365 * 24 * 3600;
const keptFocus = keptInTab("focus", "");

function reload(control) {
  keptFocus.write(control?.id ?? "");
  location.reload();
}

function showError(form, message) {
  const error = Object.assign(document.createElement("p"), { className: "error", textContent: message });
  error.setAttribute("role", "alert");
  form.append(error);
  error.scrollIntoView({ block: "nearest" });
}

async function submit(form, button) {
  if (form.ariaBusy === "true" || (form.dataset.ask && !confirm(form.dataset.ask))) return;
  if (!form.dispatchEvent(new Event("sending", { bubbles: true, cancelable: true }))) return;
  const fields = new FormData(form, button);
  const output = document.getElementById(form.dataset.output) ?? form.querySelector("output");
  form.querySelector(".error")?.remove();
  form.ariaBusy = "true";
  const answer = await post(form.action, fields);
  form.ariaBusy = "false";
  if (answer.error) {
    output?.replaceChildren();
    showError(form, answer.error);
  } else if ("html" in answer) {
    output.innerHTML = answer.html;
    output.closest("dialog:not([open])")?.showModal();
  } else {
    sentForms.add(form);
    form.dispatchEvent(new Event("done", { bubbles: true }));
    if (answer.news) announce(answer.news, answer.undo);
    if (!answer.go) reload(button);
    else if ("replace" in form.dataset) location.replace(answer.go);
    else location.assign(answer.go);
  }
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") {
    if (!event.defaultPrevented) sentForms.add(event.target);
    return;
  }
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  target.closest("[data-dismiss]")?.parentElement.remove();
  const choice = target.closest("[data-prefer]");
  if (choice) {
    document.cookie = `kodama-${choice.dataset.prefer}=${choice.value}; path=/; max-age=${YEAR}; samesite=strict`;
    reload(choice);
  }
});

document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (event.key !== "Escape" || isComposing(event) || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// The cookie has taken over from the token, and a reload shouldn't fill the message box again.
const address = new URL(location);
for (const name of ["token", "say"]) address.searchParams.delete(name);
history.replaceState(null, "", address);

// Going back mustn't show a page as it was before a forgetting, or before signing out.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

const resumed = document.getElementById(keptFocus.read());
keptFocus.write("");
resumed?.focus({ preventScroll: true });
if (newsBar) showNews();
// The browser scrolls back to where it was, which may now be behind the news.
addEventListener("load", () => requestAnimationFrame(() => resumed?.scrollIntoView({ block: "nearest" })));
