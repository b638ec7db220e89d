import { openClassifier } from "./classifier.js";

const DEFAULT_FILE = "classifier.onnx";
const SHOWN_CLASSES = 6;

const [text, heading, timing, classes, source, error, file, row] = [
  "text", "heading", "timing", "classes", "source", "error", "file", "row",
].map((id) => document.getElementById(id));

let classifier;
let lastTask = Promise.resolve();

/** A session runs one text at a time, and an old answer must not replace a newer one. */
function enqueue(task, failure) {
  lastTask = lastTask.then(task).catch((cause) => {
    error.textContent = `${failure} ${cause.message}`;
    error.hidden = false;
    if (!classifier) heading.textContent = "No classifier";
  });
}

function classRow({ label, confidence }, place) {
  const item = row.content.firstElementChild.cloneNode(true);
  item.querySelector(".label").textContent = label;
  item.querySelector("progress").value = confidence ?? 0;
  if (confidence !== undefined) {
    item.querySelector(".confidence").textContent = `${Math.round(100 * confidence)}%`;
    item.classList.toggle("best", place === 0);
  }
  return item;
}

async function showAnswer() {
  const started = performance.now();
  const ranked = await classifier.classify(text.value);
  timing.textContent = ranked.length ? `${(performance.now() - started).toFixed(1)} ms` : "";
  heading.textContent = ranked.length ? "Confidence" : "Classes";
  const rows = ranked.length ? ranked : classifier.labels.map((label) => ({ label }));
  classes.replaceChildren(...rows.slice(0, SHOWN_CLASSES).map(classRow));
}

function open(name, getContent) {
  enqueue(async () => {
    const content = await getContent();
    const previous = classifier;
    classifier = await openClassifier(new Uint8Array(await content.arrayBuffer()));
    await previous?.release();
    await classifier.classify("warm up"); // The first run compiles; keep that off the first keystroke.
    source.textContent = `${name}, ${classifier.labels.length} classes`;
    error.hidden = true;
    text.disabled = false;
    await showAnswer();
  }, `Could not open ${name}; choose a file from “edgefs fit”.`);
}

text.addEventListener("input", () => enqueue(showAnswer, "Could not classify this text."));
file.addEventListener("change", () => {
  const [chosen] = file.files;
  if (chosen) open(chosen.name, () => chosen);
  file.value = ""; // Lets the same file be chosen again after a new fit.
});
open(DEFAULT_FILE, () => fetch(DEFAULT_FILE));
