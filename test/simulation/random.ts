/** Seeded chance: a 32-bit counter put through an integer hash. */
export class Random {
  #counter: number;

  constructor(seed: number) {
    this.#counter = Math.imul(seed, 0x2545f491);
  }

  /** From 0 up to 1. */
  next(): number {
    this.#counter = (this.#counter + 0x9e3779b9) | 0;
    let bits = this.#counter;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }
}
