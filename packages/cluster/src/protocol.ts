// All that crosses Temporal. Workflows that are already open depend on these names and shapes.

export const WORKFLOW = 'reweaveRun';
export const WAKE = 'wake';

export interface RunRef {
  tenant: string;
  runId: string;
}

/** Drives the run until it rests. Resolves with how long until it next needs a worker, or null if only a request can. */
export type Drive = (run: RunRef) => Promise<number | null>;
