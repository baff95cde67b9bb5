// @ts-check
// These are the scenes of browser_settling_test.go.
const assert = require("node:assert/strict");
const { Tab } = require("./tab.cjs");

/** @typedef {import("./driver.cjs").Scene} Scene */

/** @type {Scene} */
async function rejectCommand(tab, id) {
  await tab.open(`/goals/${id}`);
  assert.equal(await tab.page.locator("#question pre").innerText(), 'date "+%Y" > year &&\n  echo "<b>done</b>"');
  assert.doesNotMatch(await tab.page.locator("#question").innerText(), /"command"/);
  await tab.shoot("held-command");
  await tab.page.getByLabel("A reason").fill("We <b>never</b> stamp years");
  await tab.press("Reject");
  await tab.sees("#remarks", "We <b>never</b> stamp years");
  assert.doesNotMatch(await tab.page.locator("main").innerText(), /"command"/);
}

/** @type {Scene} */
async function approveChange(tab) {
  await tab.sees("#question", "it is the licence");
  assert.deepEqual(await tab.page.locator("#question .file").allInnerTexts(), ["LICENSE", "données.txt"]);
  const diff = await tab.page.locator("#held").boundingBox();
  const button = await tab.page.getByRole("button", { name: "Approve" }).boundingBox();
  assert.ok(diff && button && button.y + button.height - diff.y < Tab.desk.height, "the diff and its button are in view together");
  await tab.shoot("held-change");
  await tab.press("Approve", tab.page, 2);
  await tab.lacks("#notice");
}

/** @type {Scene} */
async function answerQuestion(tab) {
  await tab.sees("#question", "Which number?");
  const field = tab.page.getByLabel("Your answer");
  await field.fill("  ");
  await tab.press("Answer");
  await tab.sees("#question .field .complaint", "Type an answer first");
  await tab.sees("#link", "live");
  await tab.shoot("empty-answer");
  await tab.sees("#question .field .complaint");
  assert.match(tab.page.url(), /\/goals\/\w+$/);

  const essay = "x".repeat(4001);
  await field.fill(essay);
  await tab.press("Answer");
  await tab.sees("#question .field .complaint", "the limit is 4,000");
  assert.equal(await field.inputValue(), essay);

  await field.fill("Forty-two,\nof course");
  await tab.press("Answer");
  await tab.sees("#head .badge.verified");
  await tab.sees("#remarks", /never[^]*Forty-two,\s+of course/);
  await tab.lacks("main b");
}

/** @type {Scene} */
async function reportSteps(tab, id) {
  await tab.page.setViewportSize(Tab.phone);
  await tab.open(`/goals/${id}`);
  await tab.fits("the plan");
  const hall = tab.page.locator("#step-hall");
  assert.deepEqual(await hall.getByRole("button").allTextContents(), ["done", "skip", "fail"]);
  await hall.getByLabel("A note").fill("The Old Mill, for 20");
  await tab.press("done", hall, 2);
  await tab.sees("#step-hall .badge.completed");
  await tab.sees("#step-hall .note", "The Old Mill, for 20");
  await tab.lacks("#notice");
  await tab.sees("#step-lunch .badge.ready");
  await tab.shoot("steps");

  // What is typed for one step outlasts an update that a report from another tab brings.
  const note = tab.page.locator("#step-lunch").getByLabel("A note");
  await note.fill("half a thought");
  const other = await tab.duplicate();
  await other.press("done", other.page.locator("#step-invite"));
  await other.page.close();
  await tab.sees("#step-replies .badge.active");
  assert.equal(await note.inputValue(), "half a thought");
  assert.ok(await note.evaluate((field) => field === document.activeElement), "the field keeps the focus");

  await tab.open("/");
  await tab.sees("#plans", "Order lunch");
  await tab.shoot("home-steps");
  await tab.press("skip");
  await tab.sees("h1", "Nothing needs you");
}

/** @type {Scene} */
async function reviewPlan(tab, id) {
  await tab.open("/");
  await tab.lacks("#approvals button");
  await tab.page.getByRole("link", { name: "Read it and decide" }).click();
  await tab.sees("#head", id);
  await tab.sees("#question #step-c", "after a, b");
  await tab.shoot("review");
  await tab.press("Approve");
  await tab.sees("#head .badge.verified");
  await tab.lacks("#question");
  await tab.shoot("graph");
}

/** @type {Scene} */
async function continueError(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.sees("#verdict", /provider failed[^]*this key has been revoked/);
  await tab.shoot("error");
  await tab.press("Continue", tab.page, 2);
  await tab.sees("#head", `continues ${id}`);
  await tab.sees("#head .badge.verified");
}

/** @type {Scene} */
async function followUp(tab) {
  await tab.press("Continue");
  await tab.sees("#continue .complaint", "say what more you want");
  await tab.page.getByLabel("A follow-up").fill("Now say why");
  await tab.press("Continue");
  await tab.sees("h1", "Now say why");
  await tab.sees("#change .file", "why.txt");
  await tab.open("/");
  await tab.sees("h1", "Nothing needs you");
}

/** @type {Scene} */
async function readTheMorning(tab) {
  await tab.open("/");
  await tab.sees("h1", "8 goals need you");
  const counts = (await tab.page.locator(".count").allTextContents()).map((text) => text.trim());
  assert.deepEqual(counts, ["3 approvals", "1 question", "3 errors", "1 interrupted"]);
  await tab.sees("#batch-night", /5 of 8 goals ended\s+Spent: [\d,]+ tokens · \d+ model calls/);
  assert.deepEqual(await tab.page.locator("#batch-night .badge").allInnerTexts(), ["2 verified", "3 error", "3 waiting"]);
  assert.equal(await tab.page.locator("#errors .group").count(), 1);
  await tab.sees("#errors .group", /provider failed[^]*revoked[^]*3 goals/);
  await tab.sees("#endings .group", /needs a model[^]*1 goal/);
  await tab.sees("#endings .group", /verified[^]*2 goals/);
  await tab.shoot("home");
  await tab.page.screenshot({ path: `${tab.folder}/readme-home.png`, fullPage: true, clip: { x: 0, y: 0, width: 1200, height: 1000 } });

  await tab.page.getByRole("link", { name: "Batch night", exact: true }).click();
  await tab.sees("h1", "6 goals need you in batch night");
  await tab.page.getByLabel("Outcome").selectOption("waiting");
  await tab.press("Filter");
  assert.equal(await tab.page.locator("tbody tr").count(), 3);

  await tab.open("/");
  await tab.page.locator("#approvals").getByRole("link", { name: "Welcome the guests" }).click();
  await tab.sees("#question .sides", /Before\s*Hello\s*After\s*Welcome/);
  await tab.shoot("declared-tests");
}

/** @type {Scene} */
async function settleTheMorning(tab) {
  /** @param {string} goal */
  const item = (goal) => tab.page.locator(".item", { hasText: goal });
  await tab.open("/");
  await tab.press("Answer");
  await tab.sees("#questions .field .complaint", "Type an answer first");
  await tab.page.getByLabel("Your answer").fill("42");

  for (const goal of ["Welcome the guests", "Reword the greeting"]) {
    assert.deepEqual(await item(goal).locator(".sides pre").allInnerTexts(), ["Hello", "Welcome"]);
  }
  await tab.press("Approve", item("Welcome the guests"));
  await tab.press("Approve these changes", item("Reword the greeting"));
  assert.equal(await item("Stamp the release").locator("pre").innerText(), "date +%Y > year");
  await tab.press("Approve", item("Stamp the release"));
  assert.equal(await tab.page.getByLabel("Your answer").inputValue(), "42", "the answer was kept while other forms were sent");
  await tab.press("Answer");
  await tab.press("Continue all");
  await tab.press("Resume");
  await tab.press("Dismiss", item("needs a model"));

  await tab.sees("h1", "Nothing needs you");
  await tab.sees("#batch-night", "8 of 8 goals ended");
  await tab.page.getByText("under way").waitFor({ state: "detached" });
  assert.deepEqual(await tab.page.locator("#batch-night .badge").allInnerTexts(), ["7 verified", "1 unproven"]);
  await tab.lacks("#endings .rejected");
  await tab.shoot("home-settled");
}

module.exports = {
  rejectCommand, approveChange, answerQuestion, reportSteps, reviewPlan, continueError, followUp, readTheMorning, settleTheMorning,
};
