// This module receives the calls of the probes that Pawl has written into a project's code, and says which test made each.
"use strict";

const { createHook, executionAsyncResource } = require("node:async_hooks");
const childProcess = require("node:child_process");
const vm = require("node:vm");
const { workerData } = require("node:worker_threads");
const { emit, running } = require("./events.cjs");

/** The test file that this process or thread runs alone, under ava or tap. Its tests cannot be told apart. */
const file = workerData?.options?.file ?? (process.env.TAP_CHILD_ID ? process.argv[1] : undefined);

// A probe may be in a hot loop, and to read the environment is slow.
const underNodeTest = Boolean(process.env.NODE_TEST_CONTEXT);

/**
 * The test of node:test that each asynchronous resource stems from.
 * @type {WeakMap<object, {name: string, endTime: unknown}>}
 */
const origins = new WeakMap();

/**
 * Returns the state that jest keeps in a test file's global object.
 * @param {any} realm
 * @returns {{currentlyRunningTest?: {name: string, concurrent?: boolean}} | undefined}
 */
function jestState(realm) {
  const key = Object.getOwnPropertySymbols(realm).find((symbol) => symbol.description === "JEST_STATE_SYMBOL");
  return key && realm[key];
}

/**
 * Returns the title of the test that is running, or "" if there is none or it cannot be told.
 * @param {any} realm
 * @param {ReturnType<typeof jestState>} jest
 * @returns {string}
 */
function currentTitle(realm, jest) {
  const task = realm.__vitest_worker__?.current;
  if (task) return task.type === "test" && task.result?.state === "run" && !task.concurrent ? task.name : "";
  if (jest?.currentlyRunningTest) return jest.currentlyRunningTest.concurrent ? "" : jest.currentlyRunningTest.name;
  const origin = underNodeTest ? origins.get(executionAsyncResource()) : undefined;
  // What a test has started, such as a server, may go on to serve the later ones.
  return origin && !origin.endTime ? origin.name : running.title;
}

/**
 * Gives a global object the function that probes call.
 * @param {object} context That object, or the context that stands for it.
 */
function equip(context) {
  /**
   * A context lacks the symbols that are set on its global object, so that object is fetched once code runs there.
   * @type {any}
   */
  let realm = context === globalThis ? context : undefined;
  /**
   * The title under which each probe was last reported.
   * @type {string[]}
   */
  const reported = [];
  /** @type {Set<string>} */
  const emitted = new Set();
  /** @type {ReturnType<typeof jestState>} */
  let jest;
  /** @param {number} probe */
  const ran = (probe) => {
    realm ??= vm.runInContext("this", context);
    jest ??= realm === globalThis ? undefined : jestState(realm);
    const title = String(currentTitle(realm, jest));
    if (reported[probe] === title) return;
    reported[probe] = title;
    const key = `${probe} ${title}`;
    if (emitted.has(key)) return;
    emitted.add(key);
    emit({ type: "ran", probe, file, text: title });
  };
  // Jest replaces what it cannot list in a context with the function of Node.js's own global object.
  Reflect.defineProperty(context, "__pawlRan", { value: ran, configurable: true, writable: true, enumerable: context !== globalThis });
}

/** Follows each test of node:test, which is an asynchronous resource, into all that it starts. */
function followNodeTests() {
  /** @type {(id: number, type: string, trigger: number, resource: any) => void} */
  const init = (_, type, __, resource) => {
    const origin = type === "Test" ? resource : origins.get(executionAsyncResource());
    if (origin) origins.set(resource, origin);
  };
  createHook({ init }).enable();
}

/**
 * Returns NODE_OPTIONS with which a process loads this module.
 * @param {string} [options]
 * @returns {string}
 */
function withThisModule(options = "") {
  return `--require "${__filename}" ${options}`;
}

/** Has child processes report too, even those that a test gives an environment of their own. */
function followChildren() {
  const prototype = /** @type {any} */ (childProcess.ChildProcess.prototype);
  prototype.spawn = new Proxy(prototype.spawn, {
    apply(spawn, self, [options]) {
      /** @type {string[]} */
      const pairs = options.envPairs ?? [];
      const old = pairs.find((pair) => pair.startsWith("NODE_OPTIONS="));
      if (pairs.includes("PAWL_COVER=1") && old?.includes(__dirname)) return Reflect.apply(spawn, self, [options]);
      const envPairs = [...pairs.filter((pair) => pair !== old), `NODE_OPTIONS=${withThisModule(old?.replace("NODE_OPTIONS=", ""))}`];
      return Reflect.apply(spawn, self, [{ ...options, envPairs }]);
    },
  });
  /** @param {any} arg */
  const equipped = (arg) => (arg?.env ? { ...arg, env: { ...arg.env, NODE_OPTIONS: withThisModule(arg.env.NODE_OPTIONS) } } : arg);
  const exported = /** @type {any} */ (childProcess);
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    exported[name] = new Proxy(exported[name], { apply: (run, self, args) => Reflect.apply(run, self, args.map(equipped)) });
  }
}

equip(globalThis);
// Jest and jsdom run code under global objects of their own.
vm.createContext = new Proxy(vm.createContext, {
  apply(create, self, args) {
    const context = Reflect.apply(create, self, args);
    equip(context);
    return context;
  },
});
if (underNodeTest) followNodeTests();
followChildren();
