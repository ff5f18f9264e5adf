// Copying or sharing an invitation.
document.documentElement.classList.toggle("can-share", "share" in navigator);

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-pass-on]");
  if (!button) return;
  const invitation = button.closest(".invitation");
  const message = invitation.querySelector("p");
  if (button.dataset.passOn === "share") {
    // Closing the share sheet rejects too.
    await navigator.share({ text: message.textContent }).catch(() => {});
    return;
  }
  const status = invitation.querySelector("[role=status]");
  try {
    await navigator.clipboard.writeText(message.textContent);
    status.textContent = button.dataset.done;
  } catch {
    // Some apps' own browsers have no clipboard for pages.
    getSelection().selectAllChildren(message);
    status.textContent = button.dataset.failed;
  }
});
