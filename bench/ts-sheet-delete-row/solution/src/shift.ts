import type { Address } from "./address.js";
import type { Argument, Expr } from "./ast.js";

/** Where a cell is once `row` has been deleted. */
export function shiftAddress(at: Address, row: number): Address {
  return at.row > row ? { ...at, row: at.row - 1 } : at;
}

/** Rewrites a formula for the deletion of `row`. */
export function shift(node: Expr, row: number): Expr {
  switch (node.kind) {
    case "cell":
      return node.at.row === row
        ? { kind: "deleted" }
        : { ...node, at: shiftAddress(node.at, row) };
    case "negate":
      return { ...node, operand: shift(node.operand, row) };
    case "binary":
      return {
        ...node,
        left: shift(node.left, row),
        right: shift(node.right, row),
      };
    case "sum":
      return { ...node, args: node.args.map((arg) => shiftArgument(arg, row)) };
    default:
      return node;
  }
}

function shiftArgument(node: Argument, row: number): Argument {
  if (node.kind !== "range") return shift(node, row);
  const from = shiftAddress(node.from, row);
  // A bottom edge on the deleted row moves up too.
  const to = shiftAddress(node.to, row - 1);
  return to.row < from.row ? { kind: "deleted" } : { ...node, from, to };
}
