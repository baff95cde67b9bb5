import { formatAddress } from "./address.js";
import { PRECEDENCE, type Argument } from "./ast.js";

/** Prints a formula in its canonical form: upper case, with no spaces. */
export function print(node: Argument, lowest = 1): string {
  switch (node.kind) {
    case "number":
      return String(node.value);
    case "cell":
      return formatAddress(node.at);
    case "deleted":
      return "#REF!";
    case "range":
      return `${formatAddress(node.from)}:${formatAddress(node.to)}`;
    case "negate":
      return `-${print(node.operand, Infinity)}`;
    case "sum":
      return `SUM(${node.args.map((arg) => print(arg)).join(",")})`;
    case "binary": {
      const level = PRECEDENCE[node.operator];
      const text =
        print(node.left, level) + node.operator + print(node.right, level + 1);
      return level < lowest ? `(${text})` : text;
    }
  }
}
