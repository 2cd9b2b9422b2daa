import { ReweaveError, stringifyJson } from '@reweave/engine';
import type { Limits } from '@reweave/runtime';
import { defaultFieldResolver, type GraphQLSchema, getNamedType } from 'graphql';
import { objectFieldsOf } from './fields.ts';

/** One answer may hold a few of the largest graphs, and a few of the largest values. */
const GRAPHS = 8;
const VALUES = 16;

const SMALLER_PAGE = 'Ask for a smaller page.';
/** No page is small enough for a value that is joined from many, such as the output of an `each`. */
const FEWER_VALUES =
  "Ask for a smaller page or fewer fields. If one run or node is that large, raise the setting limits.valueBytes, or read the run with `reweave show <run> --json` in the server's project, without --url.";

/** The part of an answer's size that the query's text cannot tell: how big the runs and their values are. */
export class Allowance {
  #nodes = 0;
  #bytes = 0;
  readonly #paidFor = new Set<unknown>();

  constructor(private readonly limits: Limits) {}

  spendNodes(count: number): void {
    this.#nodes += count;
    if (this.#nodes > GRAPHS * this.limits.nodes)
      throw this.#spent(`${GRAPHS} times limits.nodes in graph nodes`, SMALLER_PAGE);
  }

  /** What is left for values. */
  get room(): number {
    return VALUES * this.limits.valueBytes - this.#bytes;
  }

  /** For a value that would be lost if it were refused. Only a second copy of it in the answer can be. */
  payAhead(value: object, size: number): void {
    this.#bytes += size;
    this.#paidFor.add(value);
  }

  spendOn(value: unknown): void {
    if (this.#paidFor.delete(value)) return;
    const isOver = (): boolean => this.room < 0;
    if (!isOver()) this.#bytes += typeof value === 'string' ? value.length : stringifyJson(value).length;
    if (isOver()) throw this.#spent(`${VALUES} times limits.valueBytes in inputs, outputs and prompts`, FEWER_VALUES);
  }

  /** Each result of a subscription is an answer of its own. */
  renew(): void {
    this.#nodes = 0;
    this.#bytes = 0;
  }

  #spent(limit: string, advice: string): ReweaveError {
    return new ReweaveError('LIMIT_EXCEEDED', `The answer would hold more than ${limit}. ${advice}`);
  }
}

/** Counts every JSON value and prompt in an answer against its allowance. */
export function meterValues(schema: GraphQLSchema): void {
  const fields = objectFieldsOf(schema);
  for (const field of fields.filter(({ name, type }) => getNamedType(type).name === 'JSON' || name === 'prompt')) {
    const { resolve = defaultFieldResolver } = field;
    field.resolve = async (source, args, context, info) => {
      const value = await resolve(source, args, context, info);
      context.allowance.spendOn(value);
      return value;
    };
  }
}
