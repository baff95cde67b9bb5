// @ts-check
// Uses the dashboard as a person would: node dashboard.cjs CHROMIUM LINK IDS SCREENSHOTS
const assert = require("node:assert/strict");
const { chromium } = require("playwright-core");

/** @param {string} executablePath @param {URL} link @param {Record<string, string>} ids @param {string} folder */
async function use(executablePath, link, ids, folder) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"] });
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  /** @type {string[]} */
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()));
  /** @param {string} name */
  const open = (name) => page.goto(`${link.origin}/goals/${ids[name]}`);
  /** @param {string} name */
  const shoot = async (name) => {
    for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png`, fullPage: true });
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} fits its window`);
  };
  try {
    await open("verified");
    await shoot("sign-in");
    await page.getByLabel("Token").fill(link.searchParams.get("token") ?? "");
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.locator(".veto", { hasText: "test lost" }).waitFor();
    assert.equal(await page.locator(".chart .mark").count(), 4);
    await shoot("verified");
    await page.screenshot({ path: `${folder}/readme.png`, fullPage: true, clip: { x: 0, y: 0, width: 1200, height: 1024 } });
    await page.locator(".checks a.failed").last().click();
    await page.getByText("Tax = 15, want 16").waitFor();
    await shoot("check");

    await open("rejected");
    await page.getByText("Certificate").waitFor();
    await shoot("rejected");

    await open("markup");
    assert.match(await page.locator("h1").innerText(), /^<img src=x/);
    assert.equal(await page.locator("main img, main script").count(), 0);

    await open("people");
    await page.locator("tr", { hasText: "Book the hall" }).getByRole("button", { name: "done" }).click();
    await page.locator(".node.completed").waitFor();
    await shoot("people");

    await page.goto(link.origin);
    await shoot("list");
    await page.getByLabel("Outcome").selectOption("waiting");
    await page.getByRole("button", { name: "Filter" }).click();
    await page.waitForURL(/outcome=waiting/);
    assert.equal(await page.locator("tbody tr").count(), 2);

    await open("review");
    await page.getByLabel("A reason").fill("typed before an update");
    await page.locator("#link", { hasText: "live" }).waitFor();
    assert.equal(await page.getByLabel("A reason").inputValue(), "typed before an update");
    await shoot("review");
    // The approval comes from another tab, so this one can only learn of it by itself.
    const other = await page.evaluateHandle(() => window.open(location.href)).then(() => page.context().pages()[1] ?? page.waitForEvent("popup"));
    await other.getByRole("button", { name: "Approve" }).click();
    await other.waitForLoadState();
    await other.close();
    await page.locator("#head .badge.verified").waitFor({ timeout: 60000 });
    assert.equal(await page.locator("#question").count(), 0);
    await shoot("graph");

    await page.setViewportSize({ width: 390, height: 800 });
    await open("verified");
    await shoot("phone");
    assert.deepEqual(complaints, []);
  } finally {
    await browser.close();
  }
}

use(process.argv[2], new URL(process.argv[3]), JSON.parse(process.argv[4]), process.argv[5]);
