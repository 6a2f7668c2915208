// The scripts in this directory form one module: see SCRIPT_NAMES in assembly.py.
// This one decodes the data that recording.py serializes. Numbers arrive as formatted text.
const getElement = (id) => document.getElementById(id);
const compressed = Uint8Array.from(atob(getElement("steps").textContent), (character) =>
  character.charCodeAt(0),
);
const decompressed = new Blob([compressed])
  .stream()
  .pipeThrough(new DecompressionStream("deflate"));
const { views, pool } = await new Response(decompressed).json();

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function createSvgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function renderBlock(data) {
  if (!data.rows)
    return createElement(
      "p",
      {},
      ...data.map(([text, className]) => createElement("span", { className }, text)),
    );
  const createRow = (tag, [className, ...cells]) =>
    createElement(
      "tr",
      { className },
      ...cells.map((text, k) =>
        createElement(tag, { className: data.align[k] === ">" ? "number" : "" }, text),
      ),
    );
  const rows = [
    createRow("th", ["", ...data.header]),
    ...data.rows.map((row) => createRow("td", row)),
  ];
  return createElement("div", { className: "terms" }, createElement("table", {}, ...rows));
}

function drawCode({ file, first_line_number: firstLineNumber, lines, highlighted, adds_logs }, units) {
  const createLine = (text, n) =>
    createElement(
      "div",
      { className: highlighted.includes(n) ? "highlight" : "" },
      `${firstLineNumber + n} ${text}`,
    );
  const note = " uses logarithms, so it adds where probabilities multiply.";
  getElement("file").textContent = file + (adds_logs && units === "probability" ? note : "");
  getElement("lines").replaceChildren(...highlighted.map((n) => createLine(lines[n].trim(), n)));
  getElement("source").replaceChildren(...lines.map(createLine));
}
