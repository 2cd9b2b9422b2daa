import type { Value } from '../database.ts';

/** Several queries and writes as one statement, each a part of its WITH clause. All see the tables as they were before it. */
export class Compound {
  readonly values: Value[] = [];
  readonly #parts: string[] = [];

  /** Gives the value's placeholder. */
  argument(value: Value): string {
    return `$${this.values.push(value)}`;
  }

  /** Only a part that another reads needs a name. */
  add(text: string, name = `part${this.#parts.length}`): void {
    this.#parts.push(`"${name}" AS (${text})`);
  }

  text(result = 'SELECT'): string {
    return `WITH ${this.#parts.join(', ')} ${result}`;
  }
}
