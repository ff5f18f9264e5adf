// Looks now and then for a reminder that has come due, while someone is using the page.
{
  const EVERY_MS = 60 * 1000;
  const IDLE_MS = 60 * 60 * 1000;
  const due = document.querySelector("#due[data-poll]");
  const events = (within) => [...within.querySelectorAll("[data-event]")].map((card) => card.dataset.event).join();
  let used = Date.now();
  let looked = Date.now();

  async function look() {
    if (document.hidden || Date.now() - used > IDLE_MS || Date.now() - looked < EVERY_MS / 2) return;
    looked = Date.now();
    const { html } = await ask(due.dataset.poll);
    if (html === undefined) return;
    const fresh = document.createRange().createContextualFragment(html.trim());
    if (events(fresh) === events(due)) return;
    due.replaceChildren(fresh);
    due.classList.add("arrived");
  }

  if (due) {
    for (const name of ["pointerdown", "keydown", "visibilitychange"]) {
      document.addEventListener(name, () => (used = Date.now()));
    }
    document.addEventListener("visibilitychange", look);
    setInterval(look, EVERY_MS);
  }
}
