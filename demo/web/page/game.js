// The link to the game, through miniquad's loader. The other end is demo/src/web.rs.

const canvas = document.querySelector("#glcanvas");

/** Copies text into the game's memory, which takes it over. Gives its address and length. */
function hand(text) {
  const bytes = new TextEncoder().encode(text);
  const address = wasm_exports.allocate_vec_u8(bytes.length);
  new Uint8Array(wasm_memory.buffer, address, bytes.length).set(bytes);
  return [address, bytes.length];
}

/** Asks something of the game, which answers on its next frame. */
export function request(message) {
  wasm_exports.on_files_dropped_start();
  wasm_exports.on_file_dropped(...hand("request"), ...hand(JSON.stringify(message)));
  wasm_exports.on_files_dropped_finish();
}

/** Starts the game. Each of its reports goes to the handler of that name. */
export function start(handlers) {
  if (!document.createElement("canvas").getContext("webgl")) {
    return handlers.failed("this browser has no WebGL");
  }
  const env = importObject.env;
  env.now = () => performance.now() / 1000;
  env.sapp_set_clipboard = (address, length) => {
    const [[name, value]] = Object.entries(JSON.parse(UTF8ToString(address, length)));
    // The game is in mid-frame, and cannot take a request until that ends.
    queueMicrotask(() => handlers[name](value));
  };

  // The loader would take these for the game, wherever on the page they happen.
  for (const type of ["paste", "drop"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation());
  }
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  // Tab belongs to the game, so Shift+Tab is the keyboard's way out of it. The browser's
  // shortcuts are not moves either.
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && event.shiftKey) {
      event.preventDefault();
      event.stopImmediatePropagation();
      handlers.left();
    } else if (event.ctrlKey || event.metaKey) {
      event.stopImmediatePropagation();
    }
  });
  // A key that is down when the editor takes the focus would never come up.
  canvas.addEventListener("blur", () => wasm_exports?.focus(false));
  // Nor would a button that is let go outside the canvas.
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  addEventListener("error", (event) => handlers.failed(event.message));

  WebAssembly.instantiateStreaming(fetch("demo.wasm"), importObject)
    .then(({ instance }) => {
      wasm_exports = instance.exports;
      wasm_memory = wasm_exports.memory;
      wasm_exports.main();
    })
    .catch((error) => handlers.failed(error.message));
}
