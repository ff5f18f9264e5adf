// Talking to the server. Every piece of HTML that it returns was escaped by its templates.

// The stack lets few requests through at once. One that it turned away did nothing, so it is safe to repeat.
const WAITS_WHEN_BUSY_MS = [500, 1200, 3000];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves to the server's answer, or to `{error}` in the page's language. It never rejects. */
async function ask(url, options) {
  try {
    const asking = { headers: { Accept: "application/json" }, ...options };
    let response = await fetch(url, asking);
    for (const ms of WAITS_WHEN_BUSY_MS) {
      if (response.status !== 429) break;
      await pause(ms);
      response = await fetch(url, asking);
    }
    const answer = await response.json();
    if (response.status === 401) answer.signedOut = true;
    return response.ok || answer.error ? answer : { error: document.body.dataset.unreachable };
  } catch {
    return { error: document.body.dataset.unreachable };
  }
}

function post(url, fields) {
  return ask(url, { method: "POST", body: fields instanceof FormData ? fields : new URLSearchParams(fields) });
}

/** A picture that was turned away is asked for again. */
async function reloadPicture(picture) {
  const tries = Number(picture.dataset.tries ?? 0);
  if (tries >= WAITS_WHEN_BUSY_MS.length) return;
  picture.dataset.tries = tries + 1;
  await pause(WAITS_WHEN_BUSY_MS[tries] * (1 + Math.random()));
  picture.setAttribute("src", picture.getAttribute("src"));
}

document.addEventListener("error", ({ target }) => target.matches?.("img") && reloadPicture(target), true);
for (const picture of document.images) if (picture.complete && !picture.naturalWidth) reloadPicture(picture);

/** A value that outlives a reload, for this person only. */
function keptIn(storage, name, empty) {
  const key = `${name} ${document.body.dataset.person}`;
  return {
    read: () => JSON.parse(storage.getItem(key)) ?? structuredClone(empty),
    write: (value) => storage.setItem(key, JSON.stringify(value)),
  };
}

/** People's words are kept no longer than the tab, since an erasure can't reach their browser. */
const keptInTab = (name, empty) => keptIn(sessionStorage, name, empty);

/** Safari ends the composition before it reports the key that ended it, and marks that key only by its code. */
function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
