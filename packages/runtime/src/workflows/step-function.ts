import type { CallContext } from '../actions/step.ts';

type DataField = 'input' | 'needs' | 'with' | 'item' | 'previous' | 'output' | 'parts';

// biome-ignore lint/suspicious/noExplicitAny: only a function's author knows the shape of its data, and may annotate it
type Data = any;

/** A `CallContext` whose data may be read, or annotated, as whatever it is known to be. */
export type StepContext = Omit<CallContext, DataField> & Record<DataField, Data>;

export type StepFunction = (context: StepContext) => unknown;
