import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, onTestFinished } from 'vitest';
import { tempFolder, writeFile } from './files.js';

const NO_BROWSER = 'No Chromium on PATH: install it to test the pages.';
const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe'];

const executablePath = (process.env.PATH ?? '')
  .split(path.delimiter)
  .flatMap((folder) => NAMES.map((name) => path.join(folder, name)))
  .find((file) => fs.existsSync(file));

/** Gives a function that opens a page in an offline Chromium, or skips the test where there is none, except in CI. */
export function useBrowser() {
  let launching;
  afterAll(async () => (await launching)?.close(), 30_000);
  return async (context, html, options = {}) => {
    context.skip(!executablePath && !process.env.CI, NO_BROWSER);
    if (!executablePath) throw new Error(NO_BROWSER);
    const browser = await (launching ??= chromium.launch({ executablePath }));
    const page = await browser.newPage({ offline: true, ...options });
    onTestFinished(() => page.close());
    const requests = [];
    page.on('request', (request) => /^(?:file|data):/.test(request.url()) || requests.push(request.url()));
    await page.goto(pathToFileURL(writeFile(path.join(tempFolder(), 'page.html'), html)).href);
    return { page, requests };
  };
}
