/** Runs steps one after another. A step reports its own failure: one that throws is a crash. */
export class Steps {
  /** Resolves when the steps added so far have run. */
  done = Promise.resolve();
  private waiting = 0;

  constructor(private readonly onIdle: () => void) {}

  get isIdle(): boolean {
    return this.waiting === 0;
  }

  add(step: () => Promise<void>): void {
    this.waiting++;
    this.done = this.done.then(step).then(() => {
      if (--this.waiting === 0) this.onIdle();
    });
  }
}
