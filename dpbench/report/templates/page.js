"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...body.rows].sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [x, y] = [a, b].map((cell) => Number(cell.dataset.number));
    if (isNaN(x) !== isNaN(y)) return isNaN(x) - isNaN(y); // Blanks go last, either way.
    const order = isNaN(x)
      ? a.textContent.localeCompare(b.textContent, "en", { numeric: true })
      : (x > y) - (x < y);
    return ascending ? order : -order;
  });
  body.append(...rows);
}

// As many columns of panels as fit the room, each as wide as it then can be.
function fit(spec, room) {
  const { aspect, narrowest, gutter, legend, rigid } = spec.usermeta;
  if (rigid) return spec;
  const panel = spec.spec;
  const width = () => Math.floor((room - 36) / spec.columns - gutter);
  while (spec.columns > 1 && width() < narrowest) spec.columns = Math.ceil(spec.columns / 2);
  panel.width = spec.config.header.labelLimit = Math.min(width(), 1.3 * panel.width);
  panel.height = Math.round(Math.max(aspect * panel.width, legend ? 260 : 0));
  if (legend) {
    spec.config.legend.columns = Math.max(1, Math.floor((spec.columns * panel.width) / legend));
  }
  return spec;
}

const drawn = new Map();

async function drawAll() {
  for (const figure of document.querySelectorAll("figure")) {
    const room = figure.parentNode.clientWidth;
    if (drawn.get(figure)?.room === room) continue;
    drawn.get(figure)?.chart.finalize();
    const spec = fit(JSON.parse(figure.nextElementSibling.textContent), room);
    try {
      const chart = await vegaEmbed(figure, spec, { actions: false, renderer: "svg" });
      drawn.set(figure, { room, chart });
    } catch (error) {
      figure.textContent = `This figure could not be drawn (${error.message}).`;
      console.error(error);
    }
    await new Promise((resolve) => setTimeout(resolve)); // The page stays usable meanwhile.
  }
  document.body.dataset.drawn = document.body.clientWidth;
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
let drawing = drawAll();
addEventListener("resize", () => (drawing = drawing.then(drawAll)));
