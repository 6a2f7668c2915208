// Draws the trellis with its arrows, a model's tables, and a chart.

// Builds the table element of a grid. Called only when its rows or columns change.
// A trellis has a cell between each two columns, which spans all rows and holds the arrows.
function buildGrid(figure, grid, onCellClick) {
  const [columns, rows, captions, width, isCompact] = pool[grid.shape];
  figure.gaps = onCellClick ? columns.slice(1).map(() => createSvgElement("svg", {})) : [];
  const joinCells = (cells, createGap) =>
    cells.flatMap((cell, i) => (i && onCellClick ? [...createGap(i), cell] : [cell]));
  const createEmptyGap = () => [createElement("td")];
  const createArrowGap = (i) => [
    createElement(
      "td",
      { className: "arrows", rowSpan: rows.length, ariaHidden: true },
      figure.gaps[i - 1],
    ),
  ];
  const createRow = (name, contents, createGap) =>
    createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, name),
      ...joinCells(
        contents.map((content) => createElement("td", { className: "cell" }, content)),
        createGap,
      ),
    );
  const createCell = (i, n) =>
    onCellClick
      ? createElement("button", { tabIndex: -1, onclick: () => onCellClick(i, n) })
      : createElement("span");
  figure.cells = rows.map((_, n) => columns.map((_, i) => createCell(i, n)));
  figure.labels = captions.map(() => columns.map(() => createElement("span")));
  const words = columns.map((word) => createElement("th", { scope: "col", title: word }, word));
  const head = createElement(
    "thead",
    {},
    createElement("tr", {}, createElement("td"), ...joinCells(words, createEmptyGap)),
    ...captions.map((name, n) => createRow(name, figure.labels[n], createEmptyGap)),
  );
  const body = createElement(
    "tbody",
    {},
    ...rows.map((name, n) => createRow(name, figure.cells[n], n ? () => [] : createArrowGap)),
  );
  const table = createElement("table", {}, head, body);
  table.style.setProperty("--width", `${width}ch`);
  figure.className = `grid ${rows.length > 8 ? "tall" : rows.length < 4 ? "short" : ""}`;
  figure.classList.toggle("compact", isCompact);
  figure.replaceChildren(
    createElement("figcaption"),
    createElement("div", { className: "scroll" }, table),
  );
  figure.shape = grid.shape;
}

function drawGrid(figure, grid, onCellClick) {
  if (figure.shape !== grid.shape) buildGrid(figure, grid, onCellClick);
  const [columns, rows] = pool[grid.shape];
  figure.firstChild.textContent = grid.title;
  grid.columns.forEach((column, i) =>
    pool[column].forEach(([text, style], n) => {
      const cell = figure.cells[n][i],
        isPending = text === "·";
      Object.assign(cell, {
        textContent: isPending ? "" : text,
        className: isPending ? "pending" : style,
      });
      const value = isPending ? "not filled yet" : text + (style === "pruned" ? ", pruned" : "");
      if (onCellClick)
        Object.assign(cell, { hidden: !text, ariaLabel: `${columns[i]} as ${rows[n]}: ${value}` });
    }),
  );
  pool[grid.captions].forEach((labels, n) =>
    labels.forEach(([textContent, className], i) =>
      Object.assign(figure.labels[n][i], { textContent, className }),
    ),
  );
}

// All coordinates are percentages of a gap, so the arrows stay correct in any layout, as in print.
function drawArrows(figure, grid, pathIndices, showsPointers) {
  const lines = figure.gaps.map(() => []);
  const getY = (n) => `${(100 * (n + 0.5)) / figure.cells.length}%`;
  function addArrow(i, from, to, style) {
    if (i < 1 || from === null || to === null) return;
    const [x1, x2, y1, y2] = grid.pointers
      ? ["100%", "0%", getY(to), getY(from)]
      : ["0%", "100%", getY(from), getY(to)];
    const attributes = { x1, x2, y1, y2, class: style, "marker-end": `url(#head-${style})` };
    lines[i - 1].push(createSvgElement("line", attributes));
  }
  if (grid.pointers && showsPointers)
    grid.columns.forEach((column, i) =>
      pool[column].forEach((cell, n) => addArrow(i, cell[2], n, "pointer")),
    );
  for (const [style, start, rows] of pathIndices.map((index) => pool[index]).reverse())
    rows.slice(1).forEach((row, k) => addArrow(start + k + 1, rows[k], row, style));
  figure.gaps.forEach((gap, i) => gap.replaceChildren(...lines[i]));
}

// Draws a line chart. The rows of the grid are the levels of its axis, from the top.
function drawChart(figure, grid, currentColumn) {
  const [columns, levels] = pool[grid.shape];
  const getX = (i) => 110 + (470 * i) / (columns.length - 1);
  const getY = (height) => 15 + (270 * (levels.length - height)) / (levels.length - 1);
  const axes = levels.flatMap((name, n) => {
    const y = getY(levels.length - n);
    return [
      createSvgElement("line", { x1: 100, x2: 590, y1: y, y2: y }),
      createSvgElement("text", { x: 92, y: y + 5, "text-anchor": "end" }, name),
    ];
  });
  const ticks = columns.map((name, i) =>
    createSvgElement("text", { x: getX(i), y: 312, "text-anchor": "middle" }, name),
  );
  const points = grid.chart.map((height, i) => [getX(i), getY(height)]);
  const circles = points.map(([cx, cy], i) =>
    createSvgElement("circle", { cx, cy, r: 6, class: i === currentColumn ? "accent" : "label" }),
  );
  const attributes = { class: "chart", viewBox: "0 0 600 320", role: "img" };
  figure.replaceChildren(
    createElement("figcaption", {}, grid.title),
    createSvgElement(
      "svg",
      { ...attributes, "aria-label": grid.title },
      ...axes,
      ...ticks,
      createSvgElement("polyline", { points: points.join(" ") }),
      ...circles,
    ),
  );
  Object.assign(figure, { shape: null, cells: [] });
}

function drawModel(tables, transitions) {
  const container = getElement("tables");
  while (container.children.length > tables.length) container.lastChild.remove();
  tables.forEach((table, n) =>
    drawGrid(container.children[n] ?? container.appendChild(createElement("figure")), pool[table]),
  );
  for (const edge of document.querySelectorAll("[data-transition]")) {
    const [from, to] = JSON.parse(edge.dataset.transition);
    edge.classList.toggle(
      "used",
      transitions.some(([a, b]) => a === from && b === to),
    );
  }
}

function scrollToCell(cell, isWholeColumn) {
  const scroller = cell.closest(".scroll"),
    box = cell.getBoundingClientRect();
  const viewport = scroller.getBoundingClientRect();
  const headerBottom = viewport.top + scroller.querySelector("thead").offsetHeight;
  if (box.right > viewport.right || box.left < viewport.left + box.width)
    scroller.scrollLeft += box.right - viewport.right + box.width / 3;
  if (!isWholeColumn && (box.bottom > viewport.bottom || box.top < headerBottom))
    scroller.scrollTop += (box.top + box.bottom - headerBottom - viewport.bottom) / 2;
}
