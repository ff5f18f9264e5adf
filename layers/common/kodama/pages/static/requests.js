// Talking to the console. Every piece of HTML that it returns was escaped by its templates.

/** Resolves to the console's answer, or to `{error}` in the page's language. It never rejects. */
async function ask(url, options) {
  try {
    return await (await fetch(url, options)).json();
  } catch {
    return { error: document.body.dataset.unreachable };
  }
}

function post(url, fields) {
  return ask(url, { method: "POST", body: fields instanceof FormData ? fields : new URLSearchParams(fields) });
}

/** Safari ends the composition before it reports the key that ended it, and marks that key only by its code. */
function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
