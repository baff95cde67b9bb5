import type { Address } from "./address.js";

export const PRECEDENCE = { "+": 1, "-": 1, "*": 2, "/": 2 } as const;
export type Operator = keyof typeof PRECEDENCE;

export type Expr =
  | { kind: "number"; value: number }
  | { kind: "cell"; at: Address }
  | { kind: "deleted" }
  | { kind: "negate"; operand: Expr }
  | { kind: "binary"; operator: Operator; left: Expr; right: Expr }
  | { kind: "sum"; args: Argument[] };

/** A range runs from its top left to its bottom right corner. */
export type Argument = Expr | { kind: "range"; from: Address; to: Address };
