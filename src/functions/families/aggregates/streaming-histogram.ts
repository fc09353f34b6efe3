// Ben-Haim and Tom-Tov's streaming histogram, with Hive's arithmetic and its seeded way to break ties.
import { at } from '../../../core/lists.js';
import { JavaRandom } from '../../java-random.js';

const TIE_SEED = 31183n;

export class Histogram {
  private readonly random = new JavaRandom(TIE_SEED);

  /** The bins' centres, which ascend, and their heights. */
  constructor(
    private readonly size: number,
    readonly xs: number[] = [],
    readonly ys: number[] = [],
  ) {
    while (xs.length > size) this.mergeClosestPair();
  }

  add(x: number): void {
    const { xs, ys } = this;
    let [low, high] = [0, xs.length];
    // NaN has one bin, the last, as it has where the engine counts the values.
    const isNaN = Number.isNaN(x);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (isNaN ? !Number.isNaN(xs[middle]) : at(xs, middle) < x) low = middle + 1;
      else high = middle;
    }
    if (xs[low] === x || (isNaN && low < xs.length)) ys[low] = at(ys, low) + 1;
    else {
      xs.splice(low, 0, x);
      ys.splice(low, 0, 1);
    }
    if (xs.length > this.size) this.mergeClosestPair();
  }

  /** Interpolates between the bin that reaches the fraction and the one before it. `total` is the sum of the heights. */
  quantile(fraction: number, total: number): number {
    const { xs, ys } = this;
    let [index, before] = [0, 0];
    while (index < ys.length - 1 && (before + (ys[index] ?? 0)) / total < fraction) before += ys[index++] ?? 0;
    const [x, previous] = [at(xs, index), xs[index - 1]];
    return previous === undefined ? x : previous + ((fraction * total - before) * (x - previous)) / at(ys, index);
  }

  private mergeClosestPair(): void {
    const { xs, ys } = this;
    let [closest, smallest, ties] = [0, at(xs, 1) - at(xs, 0), 1];
    for (let i = 1; i < xs.length - 1; i++) {
      const gap = (xs[i + 1] ?? 0) - (xs[i] ?? 0);
      if (gap < smallest) [closest, smallest, ties] = [i, gap, 1];
      else if (gap === smallest && this.random.nextDouble() <= 1 / ++ties) closest = i;
    }
    const [left, right] = [at(ys, closest), at(ys, closest + 1)];
    const y = left + right;
    xs.splice(closest, 2, at(xs, closest) * (left / y) + (at(xs, closest + 1) / y) * right);
    ys.splice(closest, 2, y);
  }
}
