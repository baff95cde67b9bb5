// @ts-check
// These are the scenes of browser_waiting_test.go.
const assert = require("node:assert/strict");

/** @typedef {import("./driver.cjs").Scene} Scene */

/** @type {Promise<number>} How many milliseconds after it was due the page showed that the wait had ended. */
let lateness = Promise.resolve(NaN);

/** @type {Scene} */
async function startWait(tab, id) {
  await tab.open(`/goals/${id}`);
  for (const step of ["hall", "lunch", "invite"]) {
    await tab.press("done", tab.page.locator(`#step-${step}`));
  }
  await tab.sees("#verdict", "waits for a timer");
  const due = Date.parse((await tab.page.locator("#verdict time").getAttribute("datetime")) ?? "");
  const ended = tab.page.locator("#step-replies .badge.completed").waitFor({ timeout: 110000 });
  lateness = ended.then(() => Date.now() - due, () => Infinity);
}

/** @type {Scene} */
async function waitEnds(tab) {
  const late = await lateness;
  assert.ok(late >= 0 && late < 30000, `the wait ended ${late} ms after it was due`);
  await tab.press("done", tab.page.locator("#step-cards"), 2);
  await tab.sees("#verdict", "The plan is complete");
  await tab.lacks("#notice");
}

/** @type {Scene} */
async function watchRunning(tab, id) {
  await tab.open("/");
  await tab.sees(`#row-${id} .badge`, "running");
  const other = await tab.duplicate();
  await other.open(`/goals/${id}`);
  await other.sees("#head .badge", "running");
  await other.sees("#link", "live");
}

/** @type {Scene} */
async function resumeInterrupted(tab) {
  // Neither page is loaded again, so each must learn of the kill by itself.
  await tab.sees("tbody .badge", "interrupted");
  await tab.sees("h1", "1 goal needs you");
  tab.page = tab.page.context().pages()[1];
  await tab.sees("#head .badge", "interrupted");
  await tab.sees("#verdict", "Interrupted");
  assert.equal(await tab.page.locator("#link").innerText(), "");
  await tab.lacks(".badge.running");
  await tab.shoot("interrupted");
  await tab.press("Resume");
  await tab.sees("#head .badge.verified");
}

/** @type {Scene} */
async function openFirstPage(tab) {
  await tab.open("/");
  await tab.sees("#goals", "No goals yet");
}

/** @type {Scene} */
async function approveTooLate(tab, id) {
  await tab.sees("#approvals button", "Approve");
  // The second tab stops following the goal, as one on a sleeping laptop does, and so still has the button.
  const asleep = await tab.duplicate();
  await asleep.page.route("**/*", (route) => (route.request().resourceType() === "fetch" ? route.abort() : route.continue()));
  await asleep.open(`/goals/${id}`);
  await asleep.sees("#link", "not connected");

  await tab.sees(`#row-${id} .badge.verified`);
  await tab.lacks("#approvals");
  await asleep.press("Approve");
  await asleep.sees("#notice", "The question expired");
  await asleep.sees("#head .badge.verified");
  await asleep.lacks("#question");
  await asleep.shoot("expired");
}

/** @type {Scene} */
async function approve(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.press("Approve");
  await tab.lacks("#question");
}

/** @type {Scene} */
async function reach(tab, id, badge) {
  await tab.open(`/goals/${id}`);
  await tab.sees("#head .badge", badge);
}

module.exports = { startWait, waitEnds, watchRunning, resumeInterrupted, openFirstPage, approveTooLate, approve, reach };
