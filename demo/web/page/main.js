// Joins the editor to the game.

import { Editor } from "./editor.js";
import { EDITS, edited } from "./edits.js";
import * as game from "./game.js";

const $ = (selector) => document.querySelector(selector);
const original = (await (await fetch("guard.ron")).text()).replaceAll("\r\n", "\n");

// The latest text, kept in case it was typed before the game had loaded.
let chart = original;
let ready = false;
const editor = new Editor(original, (text) => {
  chart = text;
  if (ready) game.request({ chart });
});

function offer(button, text) {
  button.addEventListener("click", () => {
    editor.replace(text);
    $("#glcanvas").focus();
  });
}

offer($("#restore"), original);
for (const edit of EDITS) {
  const button = document.createElement("button");
  Object.assign(button, { type: "button", textContent: edit.name, title: edit.effect });
  offer(button, edited(original, edit));
  $("#restore").before(button);
}

game.start({
  ready() {
    ready = true;
    $("#curtain").hidden = true;
    if (chart === original) editor.accept("The guards run this chart.");
    else game.request({ chart });
    const scene = Object.fromEntries(new URLSearchParams(location.search));
    if (["guards", "seed", "ticks"].some((key) => key in scene)) game.request({ scene });
  },
  applied: (message) => editor.accept(message),
  refused: (mistakes) => editor.refuse("The guards keep their last sound chart.", mistakes),
  scene(message) {
    Object.assign($("#checksum"), { hidden: false, textContent: message });
  },
  status(status) {
    Object.assign($("#glcanvas").dataset, status);
  },
  left: () => editor.focus(),
  failed(reason) {
    ready = false;
    Object.assign($("#curtain"), { hidden: false, textContent: `The game has stopped: ${reason}` });
  },
});
