import assert from "node:assert/strict";
import { test } from "node:test";
import { Router } from "../src/router.js";

const routes = [
  ["GET", "/u/new"],
  ["GET", "/u/:id"],
  ["DELETE", "/u/:victim"],
  ["GET", "/u/:owner/posts"],
  ["PUT", "/u/*path"],
  ["GET", "/u/*tail"],
  ["GET", "/:org/new/posts"],
  ["POST", "/:org/new"],
  ["GET", "/"],
] as const;

for (const [name, order] of Object.entries({
  forward: routes,
  backward: [...routes].reverse(),
})) {
  const router = new Router<string>();
  for (const [method, pattern] of order) router.add(method, pattern, pattern);

  test(`${name}: the most specific route wins`, () => {
    for (const [method, target, handler, params] of [
      ["GET", "/", "/", {}],
      ["GET", "/u/n%65w", "/u/new", {}],
      ["GET", "/u/a%2Fb%2525?%", "/u/:id", { id: "a/b%25" }],
      ["DELETE", "/u/new", "/u/:victim", { victim: "new" }],
      ["GET", "/u/new/posts", "/u/:owner/posts", { owner: "new" }],
      ["GET", "/u/7/posts/1", "/u/*tail", { tail: "7/posts/1" }],
      ["PUT", "/u/new", "/u/*path", { path: "new" }],
      ["POST", "/u/new", "/:org/new", { org: "u" }],
    ] as const) {
      assert.deepEqual(router.match(method, target), {
        status: 200,
        handler,
        params,
      });
    }
  });

  test(`${name}: refusals`, () => {
    assert.deepEqual(router.match("PATCH", "/u/new"), {
      status: 405,
      allow: ["DELETE", "GET", "POST", "PUT"],
    });
    assert.deepEqual(router.match("GET", "/u"), { status: 404 });
    assert.deepEqual(router.match("GET", "/u/%e9"), { status: 400 });
    assert.throws(() => router.add("GET", "/u/:other", "again"));
  });
}
