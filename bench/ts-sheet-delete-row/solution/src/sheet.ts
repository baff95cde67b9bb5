import { formatAddress, parseAddress } from "./address.js";
import type { Expr } from "./ast.js";
import { evaluate, type Value } from "./evaluate.js";
import { Graph } from "./graph.js";
import { parse } from "./parse.js";
import { print } from "./print.js";
import { shift, shiftAddress } from "./shift.js";

/** A grid of numbers and formulas, evaluated on demand. */
export class Sheet {
  /** How many times a formula has been evaluated rather than read from the cache. */
  evaluations = 0;
  private readonly cells = new Map<string, number | Expr>();
  private readonly cache = new Map<string, Value>();
  private readonly graph = new Graph();

  /** Stores a number or a formula such as "=A1+1"; undefined empties the cell. */
  set(name: string, input: number | string | undefined): void {
    parseAddress(name);
    if (typeof input !== "string") return this.store(name, input);
    if (!input.startsWith("="))
      throw new SyntaxError("a formula starts with =");
    this.store(name, parse(input.slice(1)));
  }

  /** The cell's value. An empty cell counts as 0. */
  get(name: string): Value {
    const content = this.cells.get(name) ?? 0;
    if (typeof content === "number") return content;
    let value = this.cache.get(name);
    if (value === undefined) {
      this.evaluations++;
      // Only a formula on a cycle through this cell can see the placeholder.
      this.cache.set(name, "#CYCLE!");
      value = evaluate(content, (other) => this.get(other));
      this.cache.set(name, value);
    }
    return value;
  }

  /** What the cell holds, in a form that `set` accepts. */
  input(name: string): number | string | undefined {
    const content = this.cells.get(name);
    return typeof content === "object" ? `=${print(content)}` : content;
  }

  /** The names of the cells that are not empty. */
  names(): string[] {
    return [...this.cells.keys()].sort();
  }

  /** Drops a row, moves the later ones up and rewrites formulas to match. */
  deleteRow(row: number): void {
    if (!Number.isInteger(row) || row < 1)
      throw new RangeError(`no row ${row}`);
    const before = [...this.cells];
    for (const [name] of before) this.store(name, undefined);
    for (const [name, content] of before) {
      const at = parseAddress(name);
      if (at.row === row) continue;
      this.store(
        formatAddress(shiftAddress(at, row)),
        typeof content === "number" ? content : shift(content, row),
      );
    }
  }

  private store(name: string, content: number | Expr | undefined): void {
    if (content === undefined) this.cells.delete(name);
    else this.cells.set(name, content);
    this.graph.update(name, typeof content === "object" ? content : undefined);
    for (const stale of this.graph.affectedBy(name)) this.cache.delete(stale);
  }
}
