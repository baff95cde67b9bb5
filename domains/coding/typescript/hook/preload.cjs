// Every Node.js process of a project's script loads this file first. It notes which files the process loads, and if the
// process turns out to be a test runner, it adds a reporter. So a runner is found behind any wrapper or script.
"use strict";

const { ChildProcess } = require("node:child_process");
const { existsSync, realpathSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const { claim, claimed, describe, emit, observe, wanted } = require("./events.cjs");
const trace = require("./trace.cjs");

/**
 * Returns the file that this process runs, with links followed.
 * @returns {string}
 */
function mainFile() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return process.argv[1] ?? "";
  }
}

/**
 * Has the process report its tests, whichever runner it proves to be.
 * @param {string} main
 * @param {string} program The package that the main file belongs to.
 */
function watchRunners(main, program) {
  // Under node --test and under tap, each test file has a process of its own.
  const underNode = Boolean(process.env.NODE_TEST_CONTEXT);
  if ((underNode || process.env.TAP_CHILD_ID) && !program && !wanted(main)) {
    process.stdout.write(underNode ? "" : "1..0\n");
    process.exit(0);
  }
  if (underNode || process.env.MOCHA_WORKER_ID) {
    claim();
    return;
  }
  // A launcher that starts node by its full path, with a reporter of its own, has missed what the file named node adds.
  observe(ChildProcess.prototype, "spawn", (options) => {
    if (options.file === process.execPath && !claimed() && options.args.some((/** @type {string} */ arg) => arg.startsWith("--test"))) {
      options.file = `${__dirname}/node`;
    }
  });
  process.on("uncaughtExceptionMonitor", (error) => {
    const handled = process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback();
    // Wrappers start helpers with no file, whose fate does not concern the script.
    if (!handled && existsSync(main)) emit({ type: "crash", text: describe(error) });
  });
  require("./arguments.cjs").adapt(program, main);
  require("./mocha.cjs").watch();
  require("./tape.cjs").watch();
  require("./uvu.cjs").watch();
  if (program === "ava") {
    require("./ava.cjs").watch();
  } else if (!/^(@tapjs\/|tap$|tap-)/.test(program)) {
    require("./tap.cjs").watch(main);
  }
}

const main = mainFile();
const program = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(main)?.[1] ?? "";
trace.watch(program);
if (process.env.PAWL_COVER) require("./cover.cjs");
if (isMainThread && !claimed() && !process.env.PAWL_BUILDING) watchRunners(main, program);
