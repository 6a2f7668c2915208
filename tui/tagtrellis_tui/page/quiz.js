// Marks the answers of a quiz. recording.py gives the intervals of each answer and known mistake.

function gradeAnswer(question, number, text) {
  const isInside = (intervals) => intervals.some(([low, high]) => low <= number && number <= high);
  const isCorrect = isInside(question.intervals);
  const mistake = isCorrect ? null : question.mistakes.find(([, intervals]) => isInside(intervals));
  question.gradedAnswer = { text, isCorrect, mistake: mistake?.[0] };
}

// Parses a decimal number or a fraction, and returns NaN for any other text.
function parseNumber(text) {
  const parts = text.replace("−", "-").split("/");
  const [numerator, denominator = 1] = parts.map((part) => (part.trim() ? Number(part) : NaN));
  return parts.length <= 2 && Number.isFinite(numerator / denominator)
    ? numerator / denominator
    : NaN;
}

function formatScore(questions) {
  const answers = questions.map((question) => question.gradedAnswer).filter(Boolean);
  return `${answers.filter((answer) => answer.isCorrect).length} correct of ${answers.length}`;
}

function renderAnswerForm(question, submitChoice, onAnswer) {
  if (question.choices.length) {
    const createButton = (name, n) =>
      createElement("button", { onclick: () => submitChoice(n) }, `${n + 1}. ${name}`);
    return createElement("div", { className: "bar" }, ...question.choices.map(createButton));
  }
  const input = createElement("input", { id: "answer", ariaLabel: "Your answer", size: 12 });
  input.oninput = () => input.setCustomValidity("");
  function submitNumber(event) {
    event.preventDefault();
    const number = parseNumber(input.value);
    if (Number.isNaN(number)) {
      input.setCustomValidity("Type a number such as 0.25, 1.6e-11 or 1/4.");
      input.reportValidity();
      return;
    }
    gradeAnswer(question, number, input.value.trim());
    onAnswer();
  }
  const button = createElement("button", {}, "Check");
  return createElement("form", { className: "bar", onsubmit: submitNumber }, input, button);
}

function renderFeedback({ text, isCorrect, mistake }, questions) {
  return renderBlock([
    [`${isCorrect ? "Correct:" : "Incorrect: you answered"} ${text}.`, isCorrect ? "path" : "error"],
    [mistake ? ` That is what you get ${mistake}.` : "", "accent"],
    [` Score: ${formatScore(questions)}.`, ""],
    [" → shows the next question.", "muted"],
  ]);
}

function renderSummary(questions) {
  const rows = questions.map(({ prompt, answer, gradedAnswer }) => {
    if (!gradedAnswer) return ["", prompt, answer, ""];
    const [style, mark] = gradedAnswer.isCorrect ? ["path", "✓"] : ["error", "✗"];
    return [style, prompt, answer, `${mark} ${gradedAnswer.text}`];
  });
  const openCount = questions.filter((question) => !question.gradedAnswer).length;
  return [
    renderBlock([
      [formatScore(questions), "strong"],
      [`, with ${openCount} not answered.`, ""],
    ]),
    renderBlock({ header: ["question", "answer", "your answer"], align: "<<<", rows }),
  ];
}
