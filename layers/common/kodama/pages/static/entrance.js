// The link is used up only by a press of the button, since some link previews run scripts.
function takeToken() {
  const token = location.hash.slice(1);
  document.querySelector("[name=token]").value = token;
  document.getElementById("with-a-link").hidden = !token;
  document.getElementById("without").hidden = Boolean(token);
}

// Signing out leads here, and leaves no drafts behind.
if (new URL(location).searchParams.has("left")) sessionStorage.clear();

addEventListener("hashchange", takeToken);
takeToken();
