// Serves target/web and opens it in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";
import which from "which";

/** A path in the repository. */
export const path = (relative) => fileURLToPath(new URL(`../../../${relative}`, import.meta.url));

export async function launch() {
  // Below the root, as GitHub Pages serves it.
  const server = createServer(sirv(path("target/web"), { dev: true }));
  server.prependListener("request", (request) => {
    request.url = request.url.startsWith("/site/") ? request.url.slice(5) : "/missing";
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site = `http://127.0.0.1:${server.address().port}/site/`;
  const browser = await chromium.launch({
    executablePath: await which(process.env.CHROMIUM ?? "chromium"),
    args: ["--enable-unsafe-swiftshader"],
  });

  /** Runs `play` on a fresh page, and fails on any error or request that leaves the site. */
  async function visit({ query = "", width = 1366, height = 700, ...options }, play) {
    const page = await browser.newPage({ viewport: { width, height }, ...options });
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
    page.on("request", (request) => request.url().startsWith(site) || problems.push(request.url()));
    try {
      await page.goto(site + query);
      await page.locator("canvas[data-screen]").waitFor();
      await play(page);
    } finally {
      await page.close();
      assert.deepEqual(problems, []);
    }
  }

  async function close() {
    await browser.close();
    server.close();
  }

  return { visit, close };
}

/** What the game says that it shows. */
export const status = (page) => page.locator("canvas").evaluate((canvas) => ({ ...canvas.dataset }));

/** Waits until `test`, which runs in the page, holds for the game's status. */
export function until(page, test, argument) {
  const call = `(${test})(document.querySelector("canvas").dataset, ${JSON.stringify(argument)})`;
  return page.waitForFunction(call);
}

/** Waits until the game has moved on by some ticks. */
export async function ticks(page, count) {
  const last = Number((await status(page)).tick) + count;
  await until(page, ({ tick }, last) => tick >= last, last);
}
