import { parseAddress } from "./address.js";
import { PRECEDENCE, type Argument, type Expr, type Operator } from "./ast.js";

const TOKEN = /#REF!|[A-Z]+\d*|\d+(?:\.\d+)?|\S/g;

/** Parses a formula without its leading "=". Operators group to the left. */
export function parse(source: string): Expr {
  const parser = new Parser(source.toUpperCase().match(TOKEN) ?? []);
  const expr = parser.expression();
  parser.expect(undefined);
  return expr;
}

function isOperator(token: string | undefined): token is Operator {
  return token !== undefined && Object.hasOwn(PRECEDENCE, token);
}

class Parser {
  constructor(private readonly tokens: string[]) {}

  expect(want: string | undefined): void {
    const token = this.tokens.shift();
    if (token !== want) throw new SyntaxError(`unexpected ${token ?? "end"}`);
  }

  expression(lowest = 1): Expr {
    let left = this.operand();
    for (;;) {
      const operator = this.tokens[0];
      if (!isOperator(operator) || PRECEDENCE[operator] < lowest) return left;
      this.tokens.shift();
      const right = this.expression(PRECEDENCE[operator] + 1);
      left = { kind: "binary", operator, left, right };
    }
  }

  private operand(): Expr {
    const token = this.tokens.shift();
    if (token === undefined) throw new SyntaxError("unexpected end");
    if (token === "-") return { kind: "negate", operand: this.operand() };
    if (token === "#REF!") return { kind: "deleted" };
    if (token === "SUM") return { kind: "sum", args: this.argumentList() };
    if (token === "(") {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (/^\d/.test(token)) return { kind: "number", value: Number(token) };
    return { kind: "cell", at: parseAddress(token) };
  }

  private argumentList(): Argument[] {
    this.expect("(");
    const args = [this.argument()];
    while (this.tokens[0] === ",") {
      this.tokens.shift();
      args.push(this.argument());
    }
    this.expect(")");
    return args;
  }

  private argument(): Argument {
    if (this.tokens[1] !== ":") return this.expression();
    const [first = "", , second = ""] = this.tokens.splice(0, 3);
    const a = parseAddress(first);
    const b = parseAddress(second);
    const corner = (pick: typeof Math.min) => ({
      column: pick(a.column, b.column),
      row: pick(a.row, b.row),
    });
    return { kind: "range", from: corner(Math.min), to: corner(Math.max) };
  }
}
