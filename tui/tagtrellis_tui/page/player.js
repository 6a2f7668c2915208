// Holds the current view, units and step, and handles the controls and the keys.
const trellis = getElement("trellis"),
  player = getElement("player");
const isLongPage = document.querySelector("#text > *") !== null;
let view = views[0],
  step = 0,
  inspected = null,
  timer = null;

const getUnits = () => (getElement("units").value in view.units ? getElement("units").value : view.default_units);
const getRecording = () => view.units[getUnits()];
const getLastStep = () => getRecording().steps.length - 1;
const getOpenQuestion = () => (view.questions?.[step]?.gradedAnswer ? null : view.questions?.[step]);

function getFrame() {
  const question = view.questions?.[step];
  return question?.gradedAnswer ? question.answered_frame : pool[getRecording().steps[step]];
}

function renderExplanation(details) {
  const blocks = details.explanation.map((index) => renderBlock(pool[index]));
  if (!view.questions?.length) return blocks;
  const question = view.questions[step];
  if (!question) return renderSummary(view.questions);
  if (question.gradedAnswer)
    return [renderFeedback(question.gradedAnswer, view.questions), ...blocks];
  return blocks.toSpliced(1, 0, renderAnswerForm(question, submitChoice, drawStep));
}

function drawTrellis(grid, details) {
  const [i, n] = details.cursor;
  if (grid.chart) return drawChart(trellis, grid, i);
  drawGrid(trellis, grid, handleCellClick);
  const cell = trellis.cells[n ?? 0][i];
  if (n !== null) cell.classList.add("cursor");
  if (inspected) cell.textContent = inspected.text;
  drawArrows(trellis, grid, details.paths, getElement("pointers").checked);
  scrollToCell(cell, n === null);
}

function drawStep() {
  const frame = getFrame(),
    details = inspected ?? frame;
  drawTrellis(pool[frame.grid], details);
  getElement("heading").textContent = details.heading;
  getElement("explanation").replaceChildren(...renderExplanation(details));
  drawCode(pool[details.code], getUnits());
  drawModel(details.tables, pool[details.transitions]);
  getElement("count").textContent = `${step + 1} / ${getLastStep() + 1}`;
  Object.assign(getElement("seek"), { max: getLastStep(), value: step, ariaValueText: frame.heading });
  getElement("play").textContent = timer ? "Pause" : "Play";
  if (matchMedia("(pointer: fine)").matches) getElement("answer")?.focus({ preventScroll: true });
}

function selectView(targetView) {
  const targetStep = view.matching_steps[views.indexOf(targetView)]?.[step] ?? 0;
  view = targetView;
  views.forEach((other, k) => (getElement("views").children[k].ariaPressed = other === view));
  // Only the controls and the instructions that this view supports are shown.
  const features = {
    units: Object.keys(view.units).length > 1,
    pointers: getRecording().steps.some((index) => pool[pool[index].grid].pointers),
    cells: Object.values(getRecording().cells).some((cells) => Object.keys(cells).length),
    playback: !view.questions,
    focus: isLongPage,
  };
  for (const element of document.querySelectorAll("[data-feature]"))
    element.hidden = !features[element.dataset.feature];
  getElement("units").value = getUnits();
  player.style.setProperty("--table-width", `${view.table_width}ch`);
  for (const section of document.querySelectorAll("[data-view]"))
    section.hidden = section.dataset.view !== view.name;
  goToStep(targetStep);
}

function goToStep(targetStep, isPlaying = false) {
  clearTimeout(timer);
  step = Math.max(0, Math.min(targetStep, getLastStep()));
  const seconds = (1 + (view.reading_seconds[step] ?? 0)) / getElement("speed").value;
  const continuesPlaying = isPlaying && step < getLastStep();
  timer = continuesPlaying ? setTimeout(() => goToStep(step + 1, true), 1000 * seconds) : null;
  inspected = null;
  drawStep();
}

function submitChoice(n) {
  const question = getOpenQuestion();
  if (!(n in (question?.choices ?? []))) return;
  gradeAnswer(question, n, question.choices[n]);
  drawStep();
}

function inspectCell(i, n) {
  const index = getRecording().cells[pool[getFrame().grid].title]?.[`${i},${n}`];
  if (index === undefined) return false;
  goToStep(step);
  inspected = pool[index];
  drawStep();
  return true;
}

function handleCellClick(i, n) {
  if (i === getFrame().cursor[0] - 1) submitChoice(getOpenQuestion()?.choice_rows.indexOf(n));
  inspectCell(i, n);
}

function moveInspection(columnDelta, rowDelta) {
  const [i, n] = (inspected ?? getFrame()).cursor,
    rows = [...trellis.cells.keys()];
  if (n === null) return rows.some((row) => inspectCell(i, row));
  const candidateRows = rowDelta ? rows.map((k) => n + rowDelta * (k + 1)) : [n, ...rows];
  return candidateRows.some((row) => inspectCell(i + columnDelta, row));
}

function changeUnits() {
  const cursor = inspected?.cursor;
  goToStep(step, timer !== null);
  if (cursor) inspectCell(...cursor);
}

function selectNextUnits() {
  const names = Object.keys(view.units);
  getElement("units").value = names[(names.indexOf(getUnits()) + 1) % names.length];
  changeUnits();
}

// On a narrow screen the calculation is below the trellis, so both are scrolled into view.
function revealDetails() {
  const { top, bottom } = getElement("details").getBoundingClientRect();
  const trellisBox = trellis.getBoundingClientRect();
  const controlsHeight = getElement("controls").offsetHeight;
  if (top >= trellisBox.bottom && bottom > innerHeight) scrollBy(0, trellisBox.top - controlsHeight);
}

const togglePlayback = () =>
  timer || view.questions ? goToStep(step) : goToStep(step === getLastStep() ? 0 : step + 1, true);
const actions = {
  first: () => goToStep(0),
  back: () => goToStep(step - 1),
  play: togglePlayback,
  next: () => goToStep(step + 1),
  last: () => goToStep(Infinity),
  theme() {
    const isDark =
      getComputedStyle(document.documentElement).getPropertyValue("--theme").trim() === "dark";
    document.documentElement.dataset.theme = isDark ? "light" : "dark";
  },
};
const keys = {
  " ": togglePlayback,
  Home: actions.first,
  End: actions.last,
  Escape: () => goToStep(step),
  PageDown: actions.next,
  PageUp: actions.back, // the keys that a presentation remote sends
  ArrowRight: (isShifted) => (isShifted ? moveInspection(1, 0) : goToStep(step + 1)),
  ArrowLeft: (isShifted) => (isShifted ? moveInspection(-1, 0) : goToStep(step - 1)),
  ArrowDown: () => moveInspection(0, 1),
  ArrowUp: () => moveInspection(0, -1),
  "]": () => goToStep((view.stages.find((end) => end - 1 > step) ?? Infinity) - 1),
  "[": () => goToStep((view.stages.findLast((end) => end - 1 < step) ?? 1) - 1),
  u: selectNextUnits,
  ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [n, () => submitChoice(n - 1)])),
};

// Whether the browser or the focused control needs the key of `event`.
function isReservedKey({ key, target, ctrlKey, metaKey, altKey }) {
  const isHorizontal = key === "ArrowLeft" || key === "ArrowRight";
  if (ctrlKey || metaKey || altKey || trellis.getBoundingClientRect().bottom < 0) return true;
  if (isLongPage && !player.contains(target)) return !isHorizontal; // the others scroll the text
  if (target.matches("#answer")) return Boolean(target.value) || key.length === 1;
  if (target.matches("select")) return !isHorizontal && key !== " ";
  return key === " " && target.matches("button, summary, [type=checkbox]");
}

addEventListener("keydown", (event) => {
  if (!keys[event.key] || isReservedKey(event)) return;
  event.preventDefault();
  // Firefox changes a focused menu on a key even if the default is prevented.
  if (event.target.matches("select")) player.focus({ preventScroll: true });
  keys[event.key](event.shiftKey);
});
for (const [id, action] of Object.entries(actions)) getElement(id).onclick = action;
getElement("seek").oninput = () => goToStep(Number(getElement("seek").value));
getElement("pointers").onchange = drawStep;
getElement("units").onchange = changeUnits;
getElement("views").append(
  ...views.map((other) => createElement("button", { onclick: () => selectView(other) }, other.name)),
);
getElement("views").hidden = views.length === 1;
player.addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button, [type=checkbox]")) return; // not the mouse
  if (!document.activeElement.matches("#answer")) player.focus({ preventScroll: true });
  if (event.target.closest("#trellis, #controls")) revealDetails();
});
addEventListener("beforeprint", () => {
  const table = trellis.querySelector("table");
  table?.style.setProperty("width", "min-content");
  const width = (table?.offsetWidth ?? 0) / parseFloat(getComputedStyle(player).fontSize);
  table?.style.removeProperty("width");
  trellis.style.setProperty("--print-zoom", Math.min(1, 44 / width)); // a page is over 44rem wide
});
player.hidden = false;
getElement("units").value = view.default_units;
selectView(view);
new ResizeObserver(() => {
  const height = document.body.offsetHeight; // in a notebook, the frame grows to fit
  if (window.frameElement && height > innerHeight)
    requestAnimationFrame(() => (frameElement.height = height + 4));
}).observe(document.body);
