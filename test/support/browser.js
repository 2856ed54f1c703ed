import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { locate, testWith } from "./programs.js";
import { atEnd } from "./scratch.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
export const testInBrowser = testWith(...NAMES);

/** Opens a file or a site on loopback in an offline browser, noting every error, dialog and request for anything else. */
export async function openPage(path, options = {}) {
  const browser = await chromium.launch({
    executablePath: locate(...NAMES),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  atEnd(() => browser.close());
  const isServed = path.startsWith("http://127.0.0.1:");
  const page = await browser.newPage({ offline: !isServed, ...options });
  const url = isServed ? path : pathToFileURL(path).href;
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => !request.url().startsWith(url) && troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles };
}

/** Returns what is wrong with a page at the widths of a phone and a laptop: hidden columns, cut words and an unseen focus. */
export async function layoutFaults(page) {
  const faults = [];
  const before = page.viewportSize();
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 700 });
    faults.push(...(await page.evaluate(overflowsAndCuts)).map((fault) => `${width}: ${fault}`));
    const stops = await page.locator(":is(a, button, input, select, summary, [tabindex]):visible").count();
    for (let at = 0; at < Math.min(stops, 40); at++) {
      await page.keyboard.press("Tab");
      faults.push(...(await page.evaluate(unseenFocus)).map((fault) => `${width}: ${fault}`));
    }
  }
  await page.setViewportSize(before);
  return faults;
}

function overflowsAndCuts() {
  const overflows = (each) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth > 0;
  const boxes = [document.documentElement, ...document.querySelectorAll(".table, td, th, pre, .card, figure")];
  const faults = boxes.filter(overflows).map((each) => `${each.tagName} overflows: ${each.textContent.slice(0, 40)}`);
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    if (text.parentElement.closest("script, pre")) continue;
    for (const { index, 0: word } of text.data.matchAll(/(?<=^|\s)[A-Za-zА-яÄ-ü]{2,20}(?=[.,:]?(?:\s|$))/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map(({ y }) => Math.round(y))).size > 1) faults.push(`"${word}" is cut`);
    }
  }
  return faults;
}

function unseenFocus() {
  const focused = document.activeElement;
  if (focused === document.body) return [];
  const [{ x, y, width, height }] = focused.getClientRects();
  const onTop = document.elementFromPoint(x + Math.min(width / 2, 8), Math.max(1, y + Math.min(height / 2, 8)));
  const isSeen = focused.contains(onTop) && getComputedStyle(focused).outlineStyle !== "none";
  return isSeen ? [] : [`the focus is not seen on ${focused.outerHTML.slice(0, 60)}`];
}
