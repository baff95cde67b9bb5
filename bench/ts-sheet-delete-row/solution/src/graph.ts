import { cellsIn, formatAddress } from "./address.js";
import type { Argument } from "./ast.js";

function references(node: Argument): string[] {
  switch (node.kind) {
    case "cell":
      return [formatAddress(node.at)];
    case "range":
      return [...cellsIn(node.from, node.to)];
    case "negate":
      return references(node.operand);
    case "sum":
      return node.args.flatMap(references);
    case "binary":
      return [...references(node.left), ...references(node.right)];
    default:
      return [];
  }
}

/** Which formulas read which cells. */
export class Graph {
  private readonly readers = new Map<string, Set<string>>();

  /** Records what the cell `name` now holds. */
  update(name: string, formula: Argument | undefined): void {
    for (const readers of this.readers.values()) readers.delete(name);
    for (const source of formula ? references(formula) : []) {
      this.readers.set(
        source,
        (this.readers.get(source) ?? new Set<string>()).add(name),
      );
    }
  }

  /** The cells whose values may change when `name` does, itself included. */
  affectedBy(name: string): Set<string> {
    const affected = new Set([name]);
    for (const cell of affected) {
      for (const reader of this.readers.get(cell) ?? []) affected.add(reader);
    }
    return affected;
  }
}
