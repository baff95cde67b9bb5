// @ts-check
const assert = require("node:assert/strict");
const fs = require("node:fs/promises");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

/** A page of the dashboard, with what the scenes do to it again and again. */
class Tab {
  static desk = { width: 1200, height: 800 };
  static phone = { width: 390, height: 800 };

  /**
   * @param {Page} page
   * @param {string} folder Where screenshots go.
   */
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
    /** The address that the dashboard printed, with its token. */
    this.link = new URL("about:blank");
    /** @type {string[]} The errors of the page's script, and what its content policy refused. */
    this.faults = [];
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && this.faults.push(message.text()));
    page.on("dialog", (dialog) => dialog.accept());
  }

  /**
   * Opens a path of the dashboard, and signs in on the way.
   * @param {string} path
   * @returns {Promise<void>}
   */
  async open(path) {
    await this.page.goto(`${this.link.origin}${path}${this.link.search}`);
  }

  /**
   * Opens the same page in a second tab.
   * @returns {Promise<Tab>}
   */
  async duplicate() {
    const other = new Tab(await this.page.context().newPage(), this.folder);
    other.link = this.link;
    await other.page.goto(this.page.url());
    return other;
  }

  /**
   * Waits until some element shows a text, and returns the first that does.
   * @param {string} selector
   * @param {string | RegExp} [text]
   * @returns {Promise<Locator>}
   */
  async sees(selector, text) {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  /**
   * @param {string} selector
   * @returns {Promise<void>}
   */
  async lacks(selector) {
    assert.equal(await this.page.locator(selector).count(), 0, `the page has no ${selector}`);
  }

  /**
   * Presses a button, and waits for the page that answers.
   * @param {string} name
   * @param {Locator | Page} [within]
   * @param {number} [clickCount]
   * @returns {Promise<void>}
   */
  async press(name, within = this.page, clickCount = 1) {
    const loaded = this.page.waitForEvent("load");
    await within.getByRole("button", { name, exact: true }).click({ clickCount });
    await loaded;
  }

  /**
   * Follows a link to a download, and returns the file's name and text.
   * @param {Locator} link
   * @returns {Promise<{name: string, text: string}>}
   */
  async download(link) {
    const started = this.page.waitForEvent("download");
    await link.click();
    const file = await started;
    return { name: file.suggestedFilename(), text: await fs.readFile(await file.path(), "utf8") };
  }

  /**
   * Fails unless the page, and each of its buttons, fits the window's width.
   * @param {string} name
   * @returns {Promise<void>}
   */
  async fits(name) {
    const sticksOut = await this.page.evaluate(() => {
      const buttons = [...document.querySelectorAll("button")].filter((button) => button.getBoundingClientRect().right > innerWidth);
      return document.documentElement.scrollWidth > innerWidth ? ["the page"] : buttons.map((button) => button.innerText);
    });
    assert.deepEqual(sticksOut, [], `${name} fits its window`);
  }

  /**
   * Takes screenshots in the light, in the dark and on a phone, and checks that the page fits each time.
   * @param {string} name
   * @returns {Promise<void>}
   */
  async shoot(name) {
    const before = this.page.viewportSize() ?? Tab.desk;
    const looks = /** @type {const} */ ([["phone", "light", Tab.phone], ["dark", "dark", Tab.desk], ["light", "light", Tab.desk]]);
    for (const [look, colorScheme, size] of looks) {
      await this.page.setViewportSize(size);
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: `${this.folder}/${name}-${look}.png`, fullPage: true });
      await this.fits(`${name} (${look})`);
    }
    await this.page.setViewportSize(before);
  }
}

module.exports = { Tab };
