// @ts-check
// Plays scenes in one browser for a Go test: node driver.cjs CHROMIUM SCREENSHOTS
// Each line of the input asks for a scene. Each line of the output is a JSON string that says why it failed, or is empty.
const assert = require("node:assert/strict");
const readline = require("node:readline");
const { chromium } = require("playwright-core");
const { Tab } = require("./tab.cjs");

/** @typedef {InstanceType<typeof Tab>} OpenTab */
/** @typedef {(tab: OpenTab, ...words: string[]) => Promise<void>} Scene */

/** @type {Record<string, Record<string, Scene>>} */
const scenes = { reading: require("./reading.cjs"), settling: require("./settling.cjs"), waiting: require("./waiting.cjs") };

// Without these, Chromium calls its maker's hosts at every start.
const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/**
 * @param {OpenTab} tab
 * @param {{scene: string, link: string, arguments: string[] | null}} request
 * @returns {Promise<string>}
 */
async function play(tab, request) {
  const [file, name] = request.scene.split(".");
  tab.link = new URL(request.link);
  try {
    await scenes[file][name](tab, ...(request.arguments ?? []));
    assert.deepEqual(tab.faults, []);
    return "";
  } catch (error) {
    await tab.page.screenshot({ path: `${tab.folder}/failed-${name}.png`, fullPage: true });
    return `${error instanceof Error ? error.stack : error}\nThe page says:\n${await tab.page.locator("body").innerText()}`;
  }
}

/**
 * @param {string} executablePath
 * @param {string} folder
 * @returns {Promise<void>}
 */
async function serve(executablePath, folder) {
  const browser = await chromium.launch({ executablePath, args: quiet });
  try {
    const context = await browser.newContext({ viewport: Tab.desk, locale: "en-US" });
    context.setDefaultTimeout(60000);
    const tab = new Tab(await context.newPage(), folder);
    for await (const line of readline.createInterface({ input: process.stdin })) {
      console.log(JSON.stringify(await play(tab, JSON.parse(line))));
    }
  } finally {
    await browser.close();
  }
}

serve(process.argv[2], process.argv[3]);
