// This module listens to uvu's tests. Uvu has no reporters and prints only a dot for a test that passes, so the one place
// to meet its tests is where it binds a suite to its runner function and queues that.
"use strict";

const { caller, claimed, describe, emit, observe, running, start } = require("./events.cjs");

/** @typedef {{name: string, handler: (state: unknown) => unknown}} Test */

/**
 * @param {{tests: Test[], only: Test[], skips: number}} suite
 * @param {string} name
 */
function listen(suite, name) {
  const file = caller();
  emit({ type: "file", file });
  for (let i = 0; i < suite.skips; i++) emit({ type: "test", file, titles: [name, "(skipped)"], status: "skipped" });
  for (const test of [...suite.tests, ...suite.only]) {
    const { handler } = test;
    const titles = [name, test.name];
    test.handler = async (state) => {
      running.title = test.name;
      try {
        await handler(state);
      } catch (error) {
        emit({ type: "test", file, titles, status: "failed", text: describe(error) });
        throw error;
      } finally {
        running.title = "";
      }
      emit({ type: "test", file, titles, status: "passed" });
    };
  }
}

function watchSuites() {
  start();
  process.on("exit", () => emit({ type: "end" }));
  observe(Function.prototype, "bind", function (_, suite, name) {
    if (this.name === "runner" && Array.isArray(suite?.tests) && Array.isArray(suite.only)) listen(suite, name);
  });
}

function watch() {
  // Uvu sets this variable as it loads, as an ES module too.
  Object.defineProperty(globalThis, "UVU_QUEUE", {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, "UVU_QUEUE", { value, writable: true, enumerable: true });
      if (!claimed()) watchSuites();
    },
  });
}

module.exports = { watch };
