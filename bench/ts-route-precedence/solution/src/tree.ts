import type { Segment } from "./path.js";

export interface Found<H> {
  method: string;
  handler: H;
  params: Record<string, string>;
}

/** A prefix tree of patterns, with handlers by method at each node. */
export class Tree<H> {
  private readonly routes = new Map<string, { handler: H; names: string[] }>();
  private readonly literals = new Map<string, Tree<H>>();
  private param?: Tree<H>;
  private rest?: Tree<H>;

  insert(method: string, segments: Segment[], handler: H): void {
    let node: Tree<H> = this;
    for (const segment of segments) node = node.child(segment);
    if (node.routes.has(method)) throw new Error("duplicate route");
    const names = segments.flatMap((s) =>
      s.kind === "literal" ? [] : [s.name],
    );
    node.routes.set(method, { handler, names });
  }

  private child(segment: Segment): Tree<H> {
    if (segment.kind === "literal") {
      const node = this.literals.get(segment.text) ?? new Tree<H>();
      this.literals.set(segment.text, node);
      return node;
    }
    return (this[segment.kind] ??= new Tree<H>());
  }

  /** Yields every route that matches the path, the most specific first. */
  *find(path: string[], values: string[] = []): Generator<Found<H>> {
    const [head, ...tail] = path;
    if (head === undefined) {
      for (const [method, { handler, names }] of this.routes) {
        const params = Object.fromEntries(
          names.map((name, i) => [name, values[i]!]),
        );
        yield { method, handler, params };
      }
      return;
    }
    yield* this.literals.get(head)?.find(tail, values) ?? [];
    yield* this.param?.find(tail, [...values, head]) ?? [];
    yield* this.rest?.find([], [...values, path.join("/")]) ?? [];
  }
}
