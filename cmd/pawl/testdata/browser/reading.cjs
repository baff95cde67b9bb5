// @ts-check
// These are the scenes of browser_reading_test.go.
const assert = require("node:assert/strict");

/** @typedef {import("./driver.cjs").Scene} Scene */

/** @type {Scene} */
async function signIn(tab, id) {
  await tab.page.goto(`${tab.link.origin}/goals/${id}`);
  await tab.page.getByLabel("Token").fill(tab.link.searchParams.get("token") ?? "");
  await tab.press("Sign in");
  await tab.sees("#head", id);
}

/** @type {Scene} */
async function verifiedGoal(tab, id) {
  await tab.open(`/goals/${id}`);
  const parts = await tab.page.locator("main > [id]").evaluateAll((all) => all.map((part) => part.id));
  assert.deepEqual(parts.slice(0, 4), ["head", "verdict", "summary", "evidence"]);
  await tab.sees("#verdict", "The change passes the checks");
  await tab.sees("#summary", "tax rounds to the nearest cent");
  await tab.sees("#proof", "TestTaxRounds");
  await tab.sees("#unmeasured", "tax.go:6");
  await tab.sees("#attempts .veto", "test lost");

  const missed = tab.page.locator("#change .missed");
  assert.match(await missed.innerText(), /not run\s+\+\s+return -Tax\(-cents, percent\)/);
  assert.match(await missed.evaluate((line) => getComputedStyle(line).backgroundImage), /repeating-linear-gradient/);
  const ran = tab.page.locator("#change .added", { hasText: "+ 50" });
  assert.equal(await ran.evaluate((line) => getComputedStyle(line).backgroundImage), "none");
  await tab.shoot("verified");
  await tab.page.screenshot({ path: `${tab.folder}/readme.png`, fullPage: true, clip: { x: 0, y: 0, width: 1200, height: 1110 } });

  await tab.page.locator(".checks a.failed").last().click();
  await tab.sees("#log", /--- FAIL: TestTaxRounds/);
  assert.doesNotMatch(await tab.page.locator("#log").innerText(), /"Action":|"ImportPath":/);
  await tab.shoot("check");
}

/** @type {Scene} */
async function markupStaysText(tab, id) {
  await tab.open(`/goals/${id}`);
  assert.match(await tab.page.locator("h1").innerText(), /^<img src=x/);
  await tab.lacks("main img, main script");
  await tab.page.locator(".checks a.failed").last().click();
  await tab.sees("#log", "<img src=x");
  await tab.lacks("main img, main script");
  await tab.open("/");
  await tab.sees("#endings", "<img src=x");
  await tab.lacks("main img, main script");
}

/** @type {Scene} */
async function rejectedGoal(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.sees("#verdict", "No change was accepted");
  await tab.sees("#obstacles .veto", "regression");
  const cause = await tab.page.locator("#obstacles .finding").first().innerText();
  assert.match(cause, /new in this attempt\s+cake FAIL: cake should still cost 5/);
  assert.doesNotMatch(await tab.page.locator("#obstacles").innerText(), /printer/);

  for (const [number, price] of [[1, "+cake 6"], [2, "+cake 7"]]) {
    const attempt = tab.page.locator(`#attempt-${number}`);
    await attempt.getByText("Diff of").click();
    await tab.sees(`#attempt-${number} .added`, String(price));
    const file = await tab.download(attempt.getByRole("link", { name: "Download" }));
    assert.equal(file.name, `${id}-attempt-${number}-not-accepted.patch`);
    assert.ok(file.text.includes(`\n${price}\n`), file.text);
  }
  await tab.sees("#attempt-2 .file", "crème brûlée.txt");
  assert.doesNotMatch(await tab.page.locator("main").textContent() ?? "", /\\303/);
  await tab.lacks("main b");
  await tab.shoot("rejected");

  await tab.page.locator("#attempt-1").getByRole("link", { name: "Open" }).click();
  await tab.sees("h1", "Attempt 1");
  await tab.sees(".added", "+cake 6");
  await tab.shoot("attempt");
}

/** @type {Scene} */
async function modelsTurns(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.page.getByRole("link", { name: "Read what was done" }).click();
  await tab.sees(".turn blockquote", /Let me look at the answer first\.\s+<img src=x/);
  await tab.lacks("main img, main script");

  const command = await tab.sees(".turn", "seq 1 30000");
  assert.equal(await command.locator(".arguments pre").innerText(), "cat answer.txt\nseq 1 30000; echo the last line; exit 3");
  assert.match(await command.locator(".log").innerText(), /41\n1\n2\n[^]*the last line/);
  const whole = await tab.download(command.getByRole("link", { name: "Download all of it" }));
  assert.ok(whole.text.includes("\n15000\n"), "the download has the middle too");

  const byCommand = await tab.sees(".turn", "echo 40 > answer.txt");
  assert.deepEqual(await byCommand.locator(".removed, .added").allInnerTexts(), ["-41", "+40"]);
  const byEdit = await tab.sees(".turn", "edit_file");
  assert.deepEqual(await byEdit.locator(".removed, .added").allInnerTexts(), ["-40", "+42"]);
  await tab.sees(".turn", /The answer is 42\.\s+Attempt 1\s+hard pass/);
  await tab.shoot("turns");
}

/** @type {Scene} */
async function agentsRound(tab, id) {
  await tab.open(`/goals/${id}/turns`);
  const round = await tab.sees(".turn", "the outside agent");
  assert.match(await round.locator(".log").innerText(), /I am thinking\nso I write/);
  assert.deepEqual(await round.locator(".added").allInnerTexts(), ["+42"]);
}

/** @type {Scene} */
async function oneCall(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.sees("#figures", /\b1 call ·/);
}

/** @type {Scene} */
async function logs(tab, id) {
  await tab.open(`/goals/${id}`);
  await tab.page.locator(".checks a.failed").last().click();
  await tab.sees("#log", /connecting to the till\s+warning: <b>low<\/b> on paper\s+receipt FAIL\s+\[exit status 1\]/);
  const file = await tab.download(tab.page.locator("#log").getByRole("link", { name: "Download" }));
  assert.match(file.text, /connecting to the till/);

  await tab.open(`/goals/${id}`);
  await tab.page.locator("#attempt-1 .checks a.failed").first().click();
  await tab.sees("#log", /connecting to the till\s+warning: <b>low<\/b> on paper\s+\[.*time.*\]/);
  await tab.shoot("timed-out");
}

module.exports = { signIn, verifiedGoal, markupStaysText, rejectedGoal, modelsTurns, agentsRound, oneCall, logs };
