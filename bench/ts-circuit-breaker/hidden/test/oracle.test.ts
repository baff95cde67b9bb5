import assert from "node:assert/strict";
import { test } from "node:test";
import { Breaker } from "../src/breaker.js";
import { OpenError, type State } from "../src/options.js";

class Rig {
  time = 0;
  changes: State[] = [];
  breaker = new Breaker({
    threshold: 2,
    windowMs: 100,
    cooldownMs: 10,
    now: () => this.time,
    isFailure: (error) => error !== "not found",
    onChange: (state) => this.changes.push(state),
  });

  /** Starts a call and returns the function that ends it. */
  begin(): (outcome: string) => Promise<void> {
    let end!: (outcome: string) => void;
    const gate = new Promise<string>((resolve) => (end = resolve));
    const result = this.breaker
      .call(async () => {
        if ((await gate) !== "ok") throw await gate;
        return "ok";
      })
      .catch((error: unknown) => ({ error }));
    return async (outcome) => {
      end(outcome);
      assert.deepEqual(
        await result,
        outcome === "ok" ? "ok" : { error: outcome },
      );
    };
  }

  async run(...outcomes: string[]): Promise<void> {
    for (const outcome of outcomes) await this.begin()(outcome);
  }

  refuses(): Promise<void> {
    return assert.rejects(
      this.breaker.call(async () => assert.fail("called")),
      OpenError,
    );
  }
}

test("one probe at a time, then a clean slate", async () => {
  for (const outcome of ["ok", "not found"]) {
    const rig = new Rig();
    await rig.run("down", "ok", "not found", "down");
    rig.time = 10;
    const probe = rig.begin();
    await rig.refuses();
    await probe(outcome);
    await rig.run("down", "ok");
    rig.time = 110;
    await rig.run("down", "ok");
    assert.deepEqual(rig.changes, ["open", "half-open", "closed"]);
  }
});

test("a failed probe starts a whole cooldown", async () => {
  const rig = new Rig();
  await rig.run("down", "down");
  rig.time = 500;
  const probe = rig.begin();
  rig.time = 700;
  await rig.refuses();
  await probe("down");
  rig.time = 709;
  await rig.refuses();
  rig.time = 710;
  await rig.run("ok");
  assert.deepEqual(rig.changes, [
    "open",
    "half-open",
    "open",
    "half-open",
    "closed",
  ]);
});

test("late results change nothing", async () => {
  for (const outcome of ["ok", "down"]) {
    const rig = new Rig();
    const late = [rig.begin(), rig.begin(), rig.begin()] as const;
    await rig.run("down", "down");
    rig.time = 9;
    await late[0](outcome);
    await rig.refuses();
    rig.time = 10;
    const probe = rig.begin();
    await late[1](outcome);
    await rig.refuses();
    await probe("ok");
    await late[2](outcome);
    await rig.run("down", "ok");
    assert.deepEqual(rig.changes, ["open", "half-open", "closed"]);
  }
});
