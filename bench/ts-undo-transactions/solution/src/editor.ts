import { apply, invert, type Edit } from "./edit.js";
import { History } from "./history.js";

export class Editor {
  private readonly history: History<Edit[]>;
  private readonly pending: Edit[] = [];
  private depth = 0;

  constructor(
    private content = "",
    historyLimit = 100,
  ) {
    this.history = new History(historyLimit);
  }

  get text(): string {
    return this.content;
  }

  /** Replaces the text from `start` up to `end`. */
  replace(start: number, end: number, inserted: string): void {
    if (start < 0 || end < start || end > this.content.length)
      throw new RangeError(`no range ${start}..${end}`);
    const edit = {
      at: start,
      removed: this.content.slice(start, end),
      inserted,
    };
    this.transaction(() => {
      this.content = apply(this.content, edit);
      this.pending.push(edit);
    });
  }

  /** Runs `body` as one undo step, rolling its edits back if it throws. */
  transaction<T>(body: () => T): T {
    const mark = this.pending.length;
    this.depth++;
    try {
      return body();
    } catch (error) {
      this.revert(this.pending.splice(mark));
      throw error;
    } finally {
      this.depth--;
      if (this.depth === 0 && this.pending.length > 0)
        this.history.record(this.pending.splice(0));
    }
  }

  /** Takes back one step and reports whether there was one. */
  undo(): boolean {
    if (this.depth > 0) throw new Error("cannot undo in a transaction");
    const step = this.history.back();
    if (step) this.revert(step);
    return step !== undefined;
  }

  /** Repeats one undone step and reports whether there was one. */
  redo(): boolean {
    if (this.depth > 0) throw new Error("cannot redo in a transaction");
    const step = this.history.forward();
    if (step) this.content = step.reduce(apply, this.content);
    return step !== undefined;
  }

  private revert(edits: Edit[]): void {
    this.content = edits.map(invert).reduceRight(apply, this.content);
  }
}
