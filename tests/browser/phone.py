"""What a page must do to be usable on a small phone."""

PHONE = {"width": 360, "height": 740}
_TOO_SMALL = """async () => {
  // A page's scripts hear of a new screen size only at the next frame.
  await new Promise(requestAnimationFrame);
  const shown = [...document.querySelectorAll("body *:not(.skip, .unseen)")].filter((it) => it.checkVisibility());
  const hasText = (it) => [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const isTarget = (it) => it.matches("a[href]:not(.prose a, .bubble a), button, summary, select, input, textarea");
  const box = (it) => (it.matches("[type=checkbox], [type=radio]") ? it.labels[0] : it).getBoundingClientRect();
  return [
    ...shown.filter((it) => hasText(it) && parseFloat(getComputedStyle(it).fontSize) < 12),
    ...shown.filter((it) => isTarget(it) && Math.min(box(it).width, box(it).height) < 43.5),
  ].map((it) => it.outerHTML.slice(0, 120));
}"""


def too_small(page):
    """Text under 12 pixels, and targets under 44 that aren't links within a sentence."""
    return page.evaluate(_TOO_SMALL)
