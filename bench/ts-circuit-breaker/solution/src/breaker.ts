import { OpenError, type Options, type State } from "./options.js";
import { SlidingWindow } from "./window.js";

/** Stops calling a service that keeps failing. */
export class Breaker {
  private state: State = "closed";
  private openedAt = 0;
  private epoch = 0;
  private readonly failures: SlidingWindow;

  constructor(private readonly options: Options) {
    this.failures = new SlidingWindow(options.windowMs);
  }

  async call<T>(action: () => Promise<T>): Promise<T> {
    this.admit();
    const epoch = this.epoch;
    let result: T;
    try {
      result = await action();
    } catch (error) {
      this.settle(epoch, this.options.isFailure?.(error) ?? true);
      throw error;
    }
    this.settle(epoch, false);
    return result;
  }

  private admit(): void {
    if (this.state === "closed") return;
    if (this.state === "half-open") throw new OpenError();
    if (this.options.now() - this.openedAt < this.options.cooldownMs)
      throw new OpenError();
    this.enter("half-open");
  }

  private settle(epoch: number, failed: boolean): void {
    if (epoch !== this.epoch) return;
    if (this.state === "half-open") {
      this.enter(failed ? "open" : "closed");
    } else if (
      failed &&
      this.failures.add(this.options.now()) >= this.options.threshold
    ) {
      this.enter("open");
    }
  }

  private enter(state: State): void {
    this.state = state;
    this.epoch++;
    this.failures.clear();
    if (state === "open") this.openedAt = this.options.now();
    this.options.onChange?.(state);
  }
}
