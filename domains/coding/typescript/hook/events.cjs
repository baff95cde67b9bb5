// This module tells Pawl what happens in a process, as lines of JSON in a file. Nothing that a test prints gets into that file.
"use strict";

const Module = require("node:module");
// These are taken now, because a test may replace them.
const { openSync, writeSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { stringify } = JSON;
const { PAWL_ONLY } = process.env;

const longestText = 8000;

/**
 * An Event is what events.go reads.
 * @typedef {object} Event
 * @property {"start" | "end" | "file" | "test" | "assertion" | "fault" | "crash" | "loaded" | "compiled" | "opaque" | "ran"} type
 * @property {string} [file]
 * @property {string[]} [titles]
 * @property {"passed" | "failed" | "skipped"} [status]
 * @property {string} [text]
 * @property {number} [probe]
 */

/** @type {number | undefined} */
let descriptor;

/** @param {Event} event */
function emit(event) {
  const line = stringify({ ...event, file: event.file && toPath(event.file), text: event.text?.slice(0, longestText) });
  descriptor ??= openSync(`${__dirname}/events`, "a");
  writeSync(descriptor, line + "\n");
}

/**
 * @param {string} name A path or a file URL.
 * @returns {string}
 */
function toPath(name) {
  return name.startsWith("file://") ? fileURLToPath(name) : name;
}

/**
 * Returns an error's message and stack.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  const stack = String(error?.stack ?? "");
  const message = typeof error === "string" ? error : String(error?.message ?? "");
  return stack.includes(message) ? stack : `${error?.name ?? "Error"}: ${message}\n${stack}`;
}

/**
 * Reports whether a runner has started in this process or above it. A runner that a test starts is the test's own business.
 * @returns {boolean}
 */
function claimed() {
  return Boolean(process.env.PAWL_CLAIMED);
}

/** Keeps the processes below this one from reporting tests, and lets them find the real node. */
function claim() {
  process.env.PAWL_CLAIMED = "1";
  process.env.PATH = process.env.PATH?.replace(`${__dirname}:`, "") ?? "";
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(` ${process.env.PAWL_NODE_REPORTER}`, "") ?? "";
}

/** Says that a runner has started. It must be followed by an end event, or the runner counts as having crashed. */
function start() {
  claim();
  emit({ type: "start" });
}

/**
 * Returns the nearest file on the stack that is the project's own.
 * @returns {string}
 */
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames;
  Error.stackTraceLimit = 50;
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = frames.map((frame) => toPath(frame.getFileName() ?? ""));
  return files.find((file) => file.startsWith("/") && !file.startsWith(__dirname) && !file.includes("/node_modules/")) ?? process.argv[1];
}

/**
 * Has a function see each call of a method, before the method does.
 * @param {any} owner
 * @param {string} name
 * @param {(this: any, ...args: any[]) => void} observer
 */
function observe(owner, name, observer) {
  if (typeof owner[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply(method, self, args) {
      observer.apply(self, args);
      return Reflect.apply(method, self, args);
    },
    construct(method, args, target) {
      observer.apply(undefined, args);
      return Reflect.construct(method, args, target);
    },
  });
}

/**
 * Has a function see what a CommonJS module exports, as soon as it has loaded.
 * @param {RegExp} file
 * @param {(exported: any) => void} observer
 */
function afterLoad(file, observer) {
  const prototype = /** @type {any} */ (Module.prototype);
  prototype.load = new Proxy(prototype.load, {
    apply(load, self, args) {
      const result = Reflect.apply(load, self, args);
      if (file.test(args[0])) observer(self.exports);
      return result;
    },
  });
}

/**
 * The test files that Pawl asks for, or none if it asks for all.
 * @type {string[]}
 */
const only = PAWL_ONLY ? PAWL_ONLY.split("\n") : [];

/**
 * @param {string} file
 * @returns {boolean}
 */
function wanted(file) {
  return only.length === 0 || only.includes(file);
}

/** The title of the test that is running, under a runner that has to be watched to know that. It is "" between tests. */
const running = { title: "" };

module.exports = { afterLoad, caller, claim, claimed, describe, emit, observe, only, running, start, toPath, wanted };
