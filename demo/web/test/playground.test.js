// Plays the built playground in Chromium. Run demo/web/build.sh and `cargo build -p demo` first.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { EDITS } from "../page/edits.js";
import { launch, path, status, ticks, until } from "./browser.js";

const { visit, close } = await launch();
const scratch = mkdtempSync(join(tmpdir(), "playground-"));
after(() => close().then(() => rmSync(scratch, { recursive: true })));

const original = readFileSync(path("crates/guards/guard.ron"), "utf8");
const headless = (...options) =>
  execFileSync(path("target/debug/demo"), ["--headless", ...options], { encoding: "utf8" });

const press = (page, name) => page.getByRole("button", { name }).click();
const shows = (page, screen) => until(page, (now, screen) => now.screen === screen, screen);
const hasGuardsIn = (page, state) => until(page, (now, state) => now.states.includes(state), state);

/** Does something that edits the chart, and waits for the game's answer. */
async function edit(page, action) {
  await page.locator("#report > *").first().waitFor();
  await page.locator("#report").evaluate((report) => report.replaceChildren());
  await action();
  await page.locator("#report > *").first().waitFor();
  return page.locator("#report").innerText();
}

test("the wasm is under 3 MB", () => {
  assert.ok(statSync(path("target/web/demo.wasm")).size < 3e6);
});

test("the script plays to the checksum of the native build", async () => {
  for (const [guards, seed, ticks] of [[10, 20, 1200], [200, 7, 600]]) {
    const native = headless("--guards", guards, "--seed", seed, "--ticks", ticks);
    await visit({ query: `?guards=${guards}&seed=${seed}&ticks=${ticks}` }, async (page) => {
      await page.locator("#checksum").waitFor();
      assert.equal((await page.innerText("#checksum")).slice(-16), native.trim().slice(-16));
    });
  }
});

test("a bad number in the address is named", () =>
  visit({ query: "?guards=<b>many" }, (page) => page.getByText("guards must be a number").waitFor()));

for (const width of [1440, 900]) {
  test(`play, inspector, rewind and a crowd work ${width} pixels wide`, () =>
    visit({ width, query: "?ticks=0" }, async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      const canvas = await page.locator("canvas").boundingBox();
      const text = await page.locator("#chart").boundingBox();
      assert.ok(canvas.width >= 872 && text.width >= 350 && text.y + text.height <= 700);

      await shows(page, "Paused");
      const start = await status(page);
      // Clicks along the middle of the map until one finds a guard.
      for (let x = 20; x < 440 && (await status(page)).selected === "false"; x += 20) {
        await page.mouse.click(x, canvas.height * 0.45, { delay: 60 });
      }
      await until(page, (now) => now.selected === "true");

      await page.keyboard.press("p");
      await page.keyboard.down("d");
      await until(page, (now, start) => now.player !== start, start.player);
      await page.keyboard.up("d");
      await page.keyboard.down("r");
      await until(page, (now) => now.screen === "Rewinding" && now.tick === "0");
      assert.equal((await status(page)).player, start.player);
      await page.keyboard.up("r");

      await page.keyboard.press("4");
      await until(page, (now) => now.guards === "10000" && now.tick > 5);
    }));
}

test("typing and pasting go to the text, and not to the player", () =>
  visit({ permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    await page.keyboard.press("Enter");
    await shows(page, "Playing");
    // Still down when the editor takes the focus.
    await page.keyboard.down("d");
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.up("d");
    await ticks(page, 2);
    const { player } = await status(page);
    await page.keyboard.press("Control+End");
    await page.keyboard.type("// wasd 4 prn ", { delay: 20 });
    await page.evaluate(() => navigator.clipboard.writeText("é 状態"));
    await page.keyboard.press("Control+v");
    await ticks(page, 10);
    assert.equal(await page.inputValue("#chart"), `${original}// wasd 4 prn é 状態`);
    const now = await status(page);
    assert.deepEqual([now.player, now.screen, now.guards], [player, "Playing", "10"]);
  }));

test("a mistake is shown as text with its line, and the old chart plays on", () =>
  visit({}, async (page) => {
    const name = "<img src=x> 状態";
    const line = original.split("\n").findIndex((text) => text.includes('"patrol"')) + 1;
    const wrong = original.replace('"patrol"', `"${name}"`);
    const report = await edit(page, () => page.fill("#chart", wrong));
    assert.ok(report.includes(`Line ${line}: `) && report.includes(name), report);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.innerText("#gutter .wrong"), `${line}`);
    await ticks(page, 10);

    await page.locator("#report button").first().click();
    const selected = (text) => text.value.slice(text.selectionStart, text.selectionEnd);
    assert.ok((await page.locator("#chart").evaluate(selected)).includes(name));

    await edit(page, () => press(page, "Restore the original"));
    assert.equal(await page.inputValue("#chart"), original);
    assert.equal(await page.locator(".wrong").count(), 0);
  }));

test("an edit reaches the running guards, outlasts a rewind, and can be taken back", () =>
  visit({}, async (page) => {
    await page.keyboard.press("Enter");
    await shows(page, "Playing");
    await edit(page, () => press(page, "Sleepers"));
    await hasGuardsIn(page, "Napping");
    await page.keyboard.down("r");
    await until(page, (now) => now.tick === "0");
    await page.keyboard.up("r");
    await hasGuardsIn(page, "Napping");
    assert.match(await edit(page, () => press(page, "Restore the original")), /Napping/);
    await until(page, (now) => !now.states.includes("Napping"));
  }));

test("each ready edit runs, and changes how the scripted game goes", () =>
  visit({}, async (page) => {
    const games = new Set([headless()]);
    for (const { name } of EDITS) {
      const report = await edit(page, () => press(page, name));
      assert.equal(await page.locator(".wrong").count(), 0, report);
      writeFileSync(join(scratch, name), await page.inputValue("#chart"));
      games.add(headless("--chart", join(scratch, name)));
    }
    assert.equal(games.size, EDITS.length + 1);
    assert.match([...games][1], /-> Fleeing/);
  }));
