import assert from "node:assert/strict";
import { test } from "node:test";
import { load, save } from "../src/file.js";
import type { Sheet } from "../src/sheet.js";

const make = (cells: object): Sheet => load(JSON.stringify(cells));
const values = (sheet: Sheet, names: string): unknown[] =>
  names.split(" ").map((name) => sheet.get(name));

test("changes reach dependants and nothing else", () => {
  const sheet = make({
    A1: 1,
    D1: "=SUM(A1:C3)",
    D2: "=-D1",
    D3: "=D1*D2",
    E1: "=B2",
  });
  assert.deepEqual(values(sheet, "D3 E1"), [-1, 0]);
  sheet.set("E1", "=A1+1");
  assert.equal(sheet.get("E1"), 2);
  const before = sheet.evaluations;
  sheet.set("B2", 4);
  assert.deepEqual(values(sheet, "D3 E1"), [-25, 2]);
  assert.equal(sheet.evaluations - before, 3);
  sheet.set("B2", undefined);
  assert.equal(sheet.get("D3"), -1);
});

test("cycles are reported and heal", () => {
  for (const order of ["A1 A2 A3 B1", "B1 A3 A2 A1"]) {
    const sheet = make({
      A1: "=A2+1",
      A2: "=A3+1",
      A3: "=SUM(A1:A2)",
      B1: "=A2*0",
      C1: "=C2+C2",
      C2: "=3",
    });
    assert.deepEqual(values(sheet, order), Array(4).fill("#CYCLE!"));
    assert.equal(sheet.get("C1"), 6);
    sheet.set("A3", 5);
    assert.deepEqual(values(sheet, "B1 A1"), [0, 7]);
    sheet.set("A3", "=A3");
    assert.equal(sheet.get("A1"), "#CYCLE!");
  }
});

test("formulas print faithfully", () => {
  for (const formula of [
    "=1-(2-3)",
    "=8/(4*2)",
    "=1+(2+3)",
    "=-(A1+2)",
    "=-(A1*2)",
    "=1-2-3",
    "=-A1*-2",
  ]) {
    assert.equal(make({ B1: formula }).input("B1"), formula);
  }
  assert.equal(make({ B1: "=((1*2))+(3)" }).input("B1"), "=1*2+3");
});

test("references follow a deleted row", () => {
  for (const [before, after] of [
    ["=A2-(A4-A10)", "=A2-(A3-A9)"],
    ["=-A3+1", "=-#REF!+1"],
    ["=SUM(A1:A2,A2:B3,A3:A4)", "=SUM(A1:A2,A2:B2,A3:A3)"],
    ["=SUM(A2:A4,A4:A5,A4*2)", "=SUM(A2:A3,A3:A4,A3*2)"],
    ["=SUM(A3:C3,1)", "=SUM(#REF!,1)"],
  ]) {
    const sheet = make({ Z1: before });
    sheet.deleteRow(3);
    assert.equal(sheet.input("Z1"), after);
    assert.equal(load(save(sheet)).input("Z1"), after);
  }
});

test("cells move and stay live", () => {
  const sheet = make({
    A1: 1,
    A2: 2,
    A3: 4,
    A10: 8,
    B1: "=A2",
    B2: "=7",
    B3: "=SUM(A1:A10)",
    C3: "=B1+1",
  });
  assert.deepEqual(values(sheet, "B1 B2 B3 C3"), [2, 7, 15, 3]);
  sheet.deleteRow(2);
  assert.deepEqual(sheet.names(), ["A1", "A2", "A9", "B1", "B2", "C2"]);
  for (const copy of [sheet, load(save(sheet))]) {
    assert.deepEqual(values(copy, "B1 B2 B3 C2"), ["#REF!", 13, 0, "#REF!"]);
    copy.set("A5", 100);
    assert.equal(copy.get("B2"), 113);
    copy.deleteRow(1);
    assert.equal(copy.input("B1"), "=SUM(A1:A8)");
    assert.equal(copy.get("B1"), 112);
  }
});
