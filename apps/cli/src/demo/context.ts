import type { Json } from '@reweave/engine';
import type { Catalog, Runtime } from '@reweave/runtime';
import type { SimulatedModels } from './models.ts';

/** What a scenario of the demo needs of a running Reweave. */
export interface ScenarioContext {
  models: SimulatedModels;
  /** Starts one of the examples, and resolves once the run has ended or waits. */
  run(workflow: string, input?: Json): Promise<string>;
}

export interface TourContext extends ScenarioContext {
  runtime: Runtime;
  catalog: Catalog;
  /** Where the examples' files go. */
  folder: string;
  hasNotesServer: boolean;
}
