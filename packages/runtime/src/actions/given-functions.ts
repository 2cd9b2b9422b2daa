import { ReweaveError, type Workflow } from '@reweave/engine';
import { quote } from '../files/wording.ts';
import type { CallContext } from './step.ts';

export type PlainFunction = (context: CallContext) => unknown;

/** Those of one definition, by their place in it. */
export type Functions = ReadonlyMap<string, PlainFunction>;

/** The plain functions that this process has been given. A workflow's never change once they are here. */
export class GivenFunctions {
  readonly #byWorkflow = new Map<string, Functions>();

  get workflows(): string[] {
    return [...this.#byWorkflow.keys()];
  }

  of(workflow: string): Functions | undefined {
    return this.#byWorkflow.get(workflow);
  }

  /** A stored run can tell its functions only by its workflow's name, so a name stands for one set of them. */
  add(workflow: string, functions: Functions): void {
    const known = this.of(workflow) ?? functions;
    const other = [...known.keys(), ...functions.keys()].find((place) => known.get(place) !== functions.get(place));
    if (other !== undefined) {
      throw new ReweaveError(
        'CONFLICT',
        `This runtime already has a workflow ${quote(workflow)}, and ${other} is not the same function in both. Define it once and pass what varies as input, or use another name.`,
      );
    }
    this.#byWorkflow.set(workflow, known);
  }
}

/** The places of the workflow's plain functions that are not among those given. */
export function lackedFunctions({ name, functions = [] }: Workflow, given?: GivenFunctions): string[] {
  return functions.filter((place) => !given?.of(name)?.has(place));
}
