import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "../src/editor.js";

function walk(editor: Editor, direction: "undo" | "redo"): string[] {
  const texts: string[] = [];
  while (texts.length < 9 && editor[direction]()) texts.push(editor.text);
  return texts;
}

test("a fresh edit clears redo", () => {
  const editor = new Editor("abc");
  editor.replace(0, 2, "");
  editor.undo();
  editor.replace(0, 0, "x");
  assert.equal(editor.redo(), false);
});

test("nested transactions are one step", () => {
  const editor = new Editor("abc", 2);
  editor.replace(3, 3, "d");
  editor.replace(4, 4, "e");
  const result = editor.transaction(() => {
    editor.replace(0, 1, "123");
    editor.transaction(() => editor.replace(2, 4, ""));
    assert.throws(
      () =>
        editor.transaction(() => {
          editor.replace(0, 3, "x");
          editor.transaction(() => editor.replace(0, 2, "long"));
          editor.replace(0, 99, "");
        }),
      RangeError,
    );
    assert.equal(editor.text, "12cde");
    editor.replace(1, 3, "-");
    return 7;
  });
  assert.equal(result, 7);
  for (let round = 0; round < 2; round++) {
    assert.deepEqual(walk(editor, "undo"), ["abcde", "abcd"]);
    assert.deepEqual(walk(editor, "redo"), ["abcde", "1-de"]);
  }
});

test("empty and failed transactions leave the history alone", () => {
  const editor = new Editor("", 2);
  editor.replace(0, 0, "a");
  editor.replace(1, 1, "b");
  editor.undo();
  editor.transaction(() => {
    assert.throws(() => editor.undo());
    assert.throws(() => editor.redo());
  });
  assert.throws(
    () =>
      editor.transaction(() => {
        for (const text of "xyz") editor.replace(0, 0, text);
        throw new Error("stop");
      }),
    /stop/,
  );
  assert.deepEqual(walk(editor, "redo"), ["ab"]);
  assert.deepEqual(walk(editor, "undo"), ["a", ""]);
  editor.transaction(() => editor.replace(0, 0, "new"));
  assert.deepEqual(walk(editor, "redo"), []);
});
