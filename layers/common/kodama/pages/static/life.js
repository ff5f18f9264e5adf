// Pointing at a node brings out its neighbours.
const graph = document.getElementById("graph");

function bringOut(number) {
  const near = new Set([number]);
  for (const line of graph.querySelectorAll("line")) {
    const ends = line.dataset.ends.split(" ");
    if (line.classList.toggle("near", ends.includes(number))) ends.forEach((end) => near.add(end));
  }
  for (const node of graph.querySelectorAll("[data-node]")) node.classList.toggle("near", near.has(node.dataset.node));
}

graph?.addEventListener("pointerover", ({ target }) => bringOut(target.closest("[data-node]")?.dataset.node));
graph?.addEventListener("pointerleave", () => bringOut(undefined));

// On a phone the dots are too small and too close to tap, so the graph is a picture and the list opens the notes.
const phone = matchMedia("(max-width: 46rem)");
const dots = [...(graph?.querySelectorAll("a") ?? [])].map((dot) => [dot, dot.getAttribute("href")]);

function linkDots() {
  for (const [dot, address] of dots) {
    if (phone.matches) dot.removeAttribute("href");
    else dot.setAttribute("href", address);
  }
}

phone.addEventListener("change", linkDots);
linkDots();
