import { cellsIn, formatAddress } from "./address.js";
import type { Argument, Operator } from "./ast.js";

export type Value = number | "#DIV/0!" | "#REF!" | "#CYCLE!";

/** Evaluates a formula. A cycle, or else the leftmost error, is the result. */
export function evaluate(node: Argument, read: (name: string) => Value): Value {
  switch (node.kind) {
    case "number":
      return node.value;
    case "cell":
      return read(formatAddress(node.at));
    case "deleted":
      return "#REF!";
    case "range":
      return total([...cellsIn(node.from, node.to)].map(read));
    case "negate":
      return combine("-", 0, evaluate(node.operand, read));
    case "sum":
      return total(node.args.map((arg) => evaluate(arg, read)));
    case "binary":
      return combine(
        node.operator,
        evaluate(node.left, read),
        evaluate(node.right, read),
      );
  }
}

function total(values: Value[]): Value {
  return values.reduce((sum, value) => combine("+", sum, value), 0);
}

function combine(operator: Operator, left: Value, right: Value): Value {
  if (right === "#CYCLE!") return right;
  if (typeof left !== "number") return left;
  if (typeof right !== "number") return right;
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return right === 0 ? "#DIV/0!" : left / right;
  }
}
