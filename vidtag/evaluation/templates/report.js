// The larger view of a mistake, and the judging of suggestions. Events change `state` through `update`, and
// `draw` shows it. Text from a report only ever enters the page as text nodes.

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

const judging = JSON.parse($("content").textContent);
const questions = judging?.questions ?? [];
const cards = all(".card");

const VERDICT_KEYS = { r: "right", w: "wrong", u: "unsure" };

const state = {
  /** The id of the open dialog, or null. */
  dialog: null,
  /** The number of the card or question that it shows. */
  index: 0,
  /** For each question: its verdict, or null. */
  verdicts: questions.map(recall),
  /** Whether the verdicts are as they were last saved to a file. */
  saved: false,
  /** Whether the browser has kept every answer, so that a reload loses none. */
  remembered: true,
};

function update(changes) {
  Object.assign(state, changes);
  draw();
}

// Storage

function recall({ key }) {
  try {
    return localStorage.getItem(`vidtag verdict ${key}`) || null;
  } catch {
    return null; // storage is turned off
  }
}

/** Returns whether the browser took it. */
function remember({ key }, verdict) {
  try {
    localStorage.setItem(`vidtag verdict ${key}`, verdict ?? "");
    return true;
  } catch {
    return false;
  }
}

/** As in every CSV that vidtag writes, an apostrophe keeps a spreadsheet from running text as a formula. */
const csvText = (text) => `"${text.replace(/^(?=\s*[=+\-@'])/, "'").replaceAll('"', '""')}"`;

function save() {
  const answered = questions.map((question, n) => ({ ...question, verdict: state.verdicts[n] }));
  // Where two overlap the later row counts, and an earlier verdict is not to change.
  const rows = [...answered.filter((row) => row.verdict), ...judging.earlier];
  const lines = rows.map((row) => [csvText(row.video), csvText(row.tag), row.start, row.end, row.verdict].join());
  const text = `\ufeff${["video,tag,start,end,verdict", ...lines].join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "verdicts.csv" }).click();
  update({ saved: true });
}

// Actions

const lastIndex = () => (state.dialog === "judge" ? questions : cards).length - 1;

/** Records the verdict, and goes on to the next open question. After the last, that is one that was skipped. */
function answer(verdict) {
  const verdicts = state.verdicts.with(state.index, verdict);
  const remembered = remember(questions[state.index], verdict) && state.remembered;
  const open = [verdicts.indexOf(null, state.index), verdicts.indexOf(null), state.index];
  update({ verdicts, remembered, saved: false, index: open.find((index) => index >= 0) });
}

/** What a key does in the open dialog, if anything. The dialogs' buttons stand for keys. */
function actionOf(key) {
  if (key === "Escape") return () => update({ dialog: null });
  if (key === "ArrowLeft") return () => update({ index: Math.max(state.index - 1, 0) });
  if (key === "ArrowRight") return () => update({ index: Math.min(state.index + 1, lastIndex()) });
  if (state.dialog !== "judge") return null;
  if (key === "Backspace" || key === "Delete") return () => answer(null);
  const verdict = VERDICT_KEYS[key.toLowerCase()];
  return verdict && (() => answer(verdict));
}

// Drawing

function draw() {
  if (state.dialog === "enlarged") drawCard(cards[state.index]);
  if (state.dialog === "judge") drawQuestion(questions[state.index]);
  if (judging) drawProgress();
  for (const button of all("[data-key=ArrowLeft]")) button.ariaDisabled = String(state.index === 0);
  for (const button of all("[data-key=ArrowRight]")) button.ariaDisabled = String(state.index === lastIndex());
  for (const dialog of all("dialog")) {
    if (dialog.id !== state.dialog) dialog.close();
    else if (!dialog.open) {
      dialog.showModal();
      dialog.focus(); // not its first button, which Enter would then press
    }
  }
}

function drawCard(card) {
  $("gallery-title").textContent = card.closest("section").querySelector("h2").textContent;
  $("card").replaceChildren(...card.cloneNode(true).children);
}

function drawQuestion({ tag, video, when, picture }) {
  $("tag").textContent = tag;
  $("keyframe").src = judging.pictures[picture];
  $("place").textContent = `${state.index + 1} of ${questions.length}: ${video} at ${when}`;
  for (const button of all("[data-verdict]")) {
    button.ariaPressed = String(button.dataset.verdict === state.verdicts[state.index]);
  }
}

function drawProgress() {
  const judged = state.verdicts.filter(Boolean).length;
  for (const element of all(".progress")) element.textContent = `${judged} of ${questions.length} judged.`;
  for (const element of all(".next-step")) element.textContent = nextStep();
  for (const button of all(".save")) button.disabled = !judged;
}

function nextStep() {
  const { forMainFigures, total, earlier } = judging;
  const mainDone = forMainFigures <= questions.length && state.verdicts.slice(0, forMainFigures).every(Boolean);
  const notes = [];
  if (state.verdicts.some(Boolean)) {
    const start = state.saved ? "Saved among your downloads. Run" : "Save, then run";
    notes.push(`${start} the same vidtag evaluate command with the saved file as --verdicts, to get the figures.`);
    if (earlier.length) notes.push("That file has your earlier verdicts too.");
  }
  if (forMainFigures < total && !state.verdicts.every(Boolean)) {
    const main = mainDone ? "The main figures need no more" : `The first ${forMainFigures} give the main figures`;
    notes.push(`${main}; the rest fill the table by threshold.`);
  }
  if (total > questions.length) notes.push(`${total - questions.length} more will be in the next report.`);
  if (!state.remembered) notes.push("This browser does not keep your answers, so save before you leave.");
  return notes.join(" ");
}

// Events

cards.forEach((card, index) => (card.onclick = () => update({ dialog: "enlarged", index })));
for (const button of all("[data-key]")) button.onclick = () => actionOf(button.dataset.key)();
for (const button of all(".save")) button.onclick = save;
for (const dialog of all("dialog")) dialog.oncancel = () => update({ dialog: null });
if (judging) $("start").onclick = () => update({ dialog: "judge", index: Math.max(state.verdicts.indexOf(null), 0) });

addEventListener("keydown", (event) => {
  const action = state.dialog && !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event.key);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not judge pictures that nobody has seen.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});
addEventListener("storage", () => update({ verdicts: questions.map(recall), saved: false })); // from another tab
addEventListener("beforeunload", (event) => !state.remembered && !state.saved && event.preventDefault());

draw();
