import { parsePattern, splitPath } from "./path.js";
import { Tree } from "./tree.js";

export type Match<H> =
  | { status: 200; handler: H; params: Record<string, string> }
  | { status: 400 | 404 }
  | { status: 405; allow: string[] };

export class Router<H> {
  private readonly tree = new Tree<H>();

  /** Adds a route. Throws if the method already has a pattern of this shape. */
  add(method: string, pattern: string, handler: H): this {
    this.tree.insert(method, parsePattern(pattern), handler);
    return this;
  }

  match(method: string, target: string): Match<H> {
    let path: string[];
    try {
      path = splitPath(target);
    } catch (error) {
      if (error instanceof URIError) return { status: 400 };
      throw error;
    }
    const allow = new Set<string>();
    for (const found of this.tree.find(path)) {
      if (found.method === method)
        return { status: 200, handler: found.handler, params: found.params };
      allow.add(found.method);
    }
    return allow.size > 0
      ? { status: 405, allow: [...allow].sort() }
      : { status: 404 };
  }
}
