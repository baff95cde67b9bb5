import assert from "node:assert/strict";
import { test } from "node:test";
import { CsvError, parse, stringify } from "../src/csv.js";

test("quotes only where needed", () => {
  assert.equal(
    stringify([[" a ", "", 'x"y"', "1,2", "\r", "\n"]]),
    ' a ,,"x""y""","1,2","\r","\n"\r\n',
  );
  assert.throws(() => stringify([[]]), CsvError);
});

test("round trips", () => {
  const pieces = ["", "a", ",", '"', "\r", "\n", "\r\n", " "];
  const fields = pieces.flatMap((a) => pieces.map((b) => a + b));
  for (const a of fields) {
    for (const b of fields) {
      const rows = [[a, b], [b], [a]];
      assert.deepEqual(parse(stringify(rows)), rows);
    }
  }
});

test("ends of input", () => {
  assert.deepEqual(parse(""), []);
  assert.deepEqual(parse('""'), [[""]]);
  assert.deepEqual(parse("\n\r\n"), [[""], [""]]);
  assert.deepEqual(parse('"a"\n"b",'), [["a"], ["b", ""]]);
});

test("errors count records, not lines", () => {
  for (const bad of ['"open', '"a""', 'a"b"', '"a"b', '"a" ,b', ' "a"']) {
    assert.throws(
      () => parse(`"x\ny"\nok,${bad}\n`),
      (error) => error instanceof CsvError && error.row === 2,
      bad,
    );
  }
});
