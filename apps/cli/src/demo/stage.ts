import type { Json } from '@reweave/engine';
import type { Catalog, Runtime } from '@reweave/runtime';
import type { SimulatedModels } from './models.ts';

/** What a scene needs of a running Reweave. */
export interface Stage {
  models: SimulatedModels;
  /** Starts one of the examples, and resolves once the run has ended or waits. */
  run(workflow: string, input?: Json): Promise<string>;
}

export interface TourStage extends Stage {
  runtime: Runtime;
  catalog: Catalog;
  /** Where the examples' files go. */
  folder: string;
  hasNotesServer: boolean;
}
