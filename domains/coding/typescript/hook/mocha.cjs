// This module listens to mocha's runner, whether the command line or a script starts it.
"use strict";

const { afterLoad, claimed, describe, emit, observe, running, start, wanted } = require("./events.cjs");

/**
 * @typedef {object} Runnable
 * @property {string} [type]
 * @property {string} [file]
 * @property {Runnable} [parent]
 * @property {() => string[]} titlePath
 */

/** @typedef {{file?: string, suites: Suite[], tests: Runnable[], bail: (bail: boolean) => void}} Suite */

/**
 * Keeps a suite going after a failure, and leaves out the files that Pawl did not ask for.
 * @param {Suite} suite
 */
function prepare(suite) {
  suite.bail(false);
  suite.tests = suite.tests.filter((test) => !test.file || wanted(test.file));
  suite.suites.forEach(prepare);
}

/**
 * @param {Runnable} test A test, a hook, or what mocha makes up for an error outside both.
 * @param {"passed" | "failed" | "skipped"} status
 * @param {unknown} error
 */
function report(test, status, error) {
  const file = test.file ?? test.parent?.file;
  if (test.type === "test") {
    emit({ type: "test", file, titles: test.titlePath(), status, text: describe(error) });
  } else {
    emit({ type: "fault", file, text: describe(error) });
  }
}

/** @type {Map<string, "passed" | "failed" | "skipped">} */
const statuses = new Map([["pass", "passed"], ["fail", "failed"], ["pending", "skipped"]]);

/** @param {Function} Runner */
function listen(Runner) {
  /** @type {unknown} */
  let outermost;
  observe(Runner.prototype, "emit", function (name, test, error) {
    if (name === "start" && !claimed()) {
      outermost = this;
      start();
      prepare(this.suite);
    }
    if (this !== outermost) return;
    if (name === "test") running.title = test.title;
    if (name === "test end") running.title = "";
    const status = statuses.get(name);
    if (status) report(test, status, error);
    if (name === "end") emit({ type: "end" });
  });
}

function watch() {
  afterLoad(/\/mocha\/lib\/runner\.c?js$/, (exported) => listen(exported.Runner ?? exported));
}

module.exports = { watch };
