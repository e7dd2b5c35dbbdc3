// The chart's text, its line numbers, and the report under it.

const text = document.querySelector("#chart");
const gutter = document.querySelector("#gutter");
const report = document.querySelector("#report");

/** Milliseconds without typing after which an edit counts. */
const SETTLE = 350;

function element(tag, textContent, className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

export class Editor {
  #original;
  #onEdit;
  #wrongLines = new Set();
  #timer;

  /** `onEdit` is given the whole text after each edit. */
  constructor(original, onEdit) {
    this.#original = new Set(original.split("\n"));
    this.#onEdit = onEdit;
    text.value = original;
    text.addEventListener("scroll", () => (gutter.scrollTop = text.scrollTop));
    text.addEventListener("input", () => {
      this.#number();
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => onEdit(text.value), SETTLE);
    });
    this.#number();
  }

  focus() {
    text.focus();
  }

  /** Replaces the text, and scrolls to the first line that the original lacks. */
  replace(value) {
    clearTimeout(this.#timer);
    text.value = value;
    this.#number();
    this.#reveal(gutter.querySelector(".changed") ?? gutter.firstChild);
    this.#onEdit(value);
  }

  /** Says that the chart is running. */
  accept(message) {
    this.#show("", [element("p", message)], []);
  }

  /** Lists `{ line, message }`s. The line is null for a mistake that has no place. */
  refuse(heading, mistakes) {
    const rows = mistakes.map(({ line, message }) => {
      if (line === null) return element("p", message);
      const row = element("button", `Line ${line}: ${message}`);
      row.addEventListener("click", () => this.#select(line));
      return row;
    });
    this.#show("wrong", [element("p", heading), ...rows], mistakes.map(({ line }) => line));
  }

  #show(className, rows, wrongLines) {
    report.className = className;
    report.replaceChildren(...rows);
    this.#wrongLines = new Set(wrongLines);
    this.#number();
  }

  #number() {
    const numbers = document.createDocumentFragment();
    text.value.split("\n").forEach((line, index) => {
      const changed = this.#original.has(line) ? "" : "changed";
      numbers.append(element("div", index + 1, this.#wrongLines.has(index + 1) ? "wrong" : changed));
    });
    gutter.replaceChildren(numbers);
    gutter.scrollTop = text.scrollTop;
  }

  #select(line) {
    const lines = text.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
    text.focus();
    text.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    this.#reveal(gutter.children[line - 1] ?? gutter.lastChild);
  }

  #reveal(number) {
    text.scrollTo(0, number.offsetTop - gutter.firstChild.offsetTop - text.clientHeight / 3);
  }
}
