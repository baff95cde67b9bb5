// This module listens to tape's tests. Their TAP does not say which file each is from.
"use strict";

const { inspect } = require("node:util");
const { afterLoad, caller, claimed, describe, emit, observe, running, start } = require("./events.cjs");

/** @typedef {import("node:events").EventEmitter & {name: string}} Test */

/**
 * Reports each assertion, because those are what tape counts.
 * @param {Test} test
 * @param {string} file
 * @param {string[]} outer The titles of the tests around it.
 */
function listen(test, file, outer) {
  const titles = [...outer, test.name];
  test.on("prerun", () => Object.assign(running, { title: test.name }));
  test.on("end", () => Object.assign(running, { title: "" }));
  test.on("test", (inner) => listen(inner, file, titles));
  test.on("result", (result) => {
    if (typeof result === "string") return;
    const ran = result.ok ? "passed" : "failed";
    const status = result.skip || result.todo ? "skipped" : ran;
    emit({ type: "assertion", file, titles: [...titles, String(result.name)], status, text: result.ok ? "" : explain(result) });
  });
}

/**
 * @param {{operator?: string, expected?: unknown, actual?: unknown, error?: unknown}} result
 * @returns {string}
 */
function explain({ operator, expected, actual, error }) {
  return `${operator}: expected ${inspect(expected)}, got ${inspect(actual)}\n${describe(error)}`;
}

function watch() {
  let reporting = false;
  afterLoad(/\/tape\/lib\/results\.js$/, (Results) => {
    observe(Results.prototype, "push", (test) => {
      if (!claimed()) {
        reporting = true;
        start();
        // Tape fails the tests that never ended as the process exits, and then exits itself.
        process.prependListener("exit", () => emit({ type: "end" }));
      }
      if (reporting) listen(test, caller(), []);
    });
  });
}

module.exports = { watch };
