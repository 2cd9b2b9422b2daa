import { ReweaveError, stringifyJson } from '@reweave/engine';
import type { Limits } from '@reweave/runtime';
import { defaultFieldResolver, type GraphQLSchema, getNamedType } from 'graphql';
import { objectFieldsOf } from './fields.ts';

/** One answer may hold a few of the largest graphs, and a few of the largest values. */
const GRAPHS = 8;
const VALUES = 16;

/** The part of an answer's size that the query's text cannot tell: how big the runs and their values are. */
export class Allowance {
  #nodes = 0;
  #bytes = 0;

  constructor(private readonly limits: Limits) {}

  spendNodes(count: number): void {
    this.#nodes += count;
    if (this.#nodes > GRAPHS * this.limits.nodes) throw this.#spent(`${GRAPHS} times limits.nodes in graph nodes`);
  }

  spendOn(value: unknown): void {
    const isOver = (): boolean => this.#bytes > VALUES * this.limits.valueBytes;
    if (!isOver()) this.#bytes += typeof value === 'string' ? value.length : stringifyJson(value).length;
    if (isOver()) throw this.#spent(`${VALUES} times limits.valueBytes in inputs, outputs and prompts`);
  }

  /** Each result of a subscription is an answer of its own. */
  renew(): void {
    this.#nodes = 0;
    this.#bytes = 0;
  }

  #spent(limit: string): ReweaveError {
    return new ReweaveError('LIMIT_EXCEEDED', `The answer would hold more than ${limit}. Ask for a smaller page.`);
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
