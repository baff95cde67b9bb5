/** Undo and redo stacks that keep the newest `limit` steps. */
export class History<Step> {
  private readonly done: Step[] = [];
  private readonly undone: Step[] = [];

  constructor(private readonly limit: number) {}

  record(step: Step): void {
    this.undone.length = 0;
    this.done.push(step);
    if (this.done.length > this.limit) this.done.shift();
  }

  back(): Step | undefined {
    return move(this.done, this.undone);
  }

  forward(): Step | undefined {
    return move(this.undone, this.done);
  }
}

function move<Step>(from: Step[], to: Step[]): Step | undefined {
  const step = from.pop();
  if (step !== undefined) to.push(step);
  return step;
}
