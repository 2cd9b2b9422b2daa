import { ReweaveError } from '@reweave/engine';

/** A record that says whose it is. */
export interface Owned {
  workflow?: string | null;
  workflows?: (string | null)[];
}

/** The workflows that a caller reaches. A run belongs to the workflow that was started, with all that runs inside it. */
export class WorkflowScope {
  /** Absent if it reaches all. */
  readonly workflows?: readonly string[];

  constructor(workflows: readonly string[] | null) {
    this.workflows = workflows ?? undefined;
  }

  has(workflow: string | null | undefined): boolean {
    return !this.workflows || (typeof workflow === 'string' && this.workflows.includes(workflow));
  }

  /** The refusal is the same whether or not there is such a workflow. */
  require(workflow: string): void {
    if (this.has(workflow)) return;
    throw new ReweaveError('FORBIDDEN', `This token is limited to the workflows ${this.workflows?.join(', ')}.`);
  }

  /** A record of several workflows needs them all, and one of none is for those who reach everything. */
  holds({ workflow, workflows = [workflow ?? null] }: Owned): boolean {
    return workflows.every((name) => this.has(name));
  }

  /** The names to look for, where a filter may ask for one. Absent if any will do. */
  names(asked?: string | null): string[] | undefined {
    return typeof asked === 'string' ? [asked].filter((name) => this.has(name)) : this.workflows?.slice();
  }

  /** The same, as a condition for Prisma. */
  where(asked?: string | null): { in: string[] } | undefined {
    const names = this.names(asked);
    return names && { in: names };
  }
}
