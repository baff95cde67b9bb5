import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { mapLimit } from "../src/map-limit.js";

function start(count: number, limit: number, throwAt = -1) {
  const calls: {
    resolve(value: string): void;
    reject(error: unknown): void;
  }[] = [];
  const outcome: unknown[] = [];
  mapLimit([...Array(count).keys()], limit, (item, index) => {
    assert.deepEqual([item, index], [calls.length, calls.length]);
    if (item === throwAt) throw "thrown";
    return new Promise<string>((resolve, reject) =>
      calls.push({ resolve, reject }),
    );
  }).then(
    (value) => outcome.push("value", value),
    (error) => outcome.push("error", error),
  );
  return { calls, outcome };
}

test("a slow item does not hold up the others", async () => {
  const { calls, outcome } = start(5, 2);
  for (let i = 1; i < 5; i++) {
    await turn();
    assert.equal(calls.length, i + 1);
    calls[i]!.resolve(`r${i}`);
  }
  calls[0]!.resolve("r0");
  await turn();
  assert.deepEqual(outcome, ["value", ["r0", "r1", "r2", "r3", "r4"]]);
});

test("the first failure is reported after running calls end", async () => {
  for (const first of [new Error("first"), undefined]) {
    const { calls, outcome } = start(9, 3);
    await turn();
    calls[2]!.reject(first);
    await turn();
    calls[1]!.resolve("late");
    await turn();
    assert.deepEqual(outcome, []);
    calls[0]!.reject(new Error("second"));
    await turn();
    assert.deepEqual(outcome, ["error", first]);
    assert.equal(calls.length, 3);
  }
});

test("a synchronous throw is a failure too", async () => {
  const { calls, outcome } = start(4, 2, 1);
  await turn();
  assert.deepEqual(outcome, []);
  calls[0]!.resolve("done");
  await turn();
  assert.deepEqual(outcome, ["error", "thrown"]);
});

test("edges", async () => {
  assert.deepEqual(await mapLimit([], 3, async () => 1), []);
  assert.deepEqual(await mapLimit([undefined, 0], 9, async (x) => x), [
    undefined,
    0,
  ]);
  await assert.rejects(
    mapLimit([1], 1.5, async () => 1),
    RangeError,
  );
});
