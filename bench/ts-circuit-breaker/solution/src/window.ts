/** Counts the events of the last `spanMs` milliseconds. */
export class SlidingWindow {
  private times: number[] = [];

  constructor(private readonly spanMs: number) {}

  /** Records an event and returns how many the window now holds. */
  add(now: number): number {
    this.times = this.times.filter((time) => now - time < this.spanMs);
    return this.times.push(now);
  }

  clear(): void {
    this.times = [];
  }
}
