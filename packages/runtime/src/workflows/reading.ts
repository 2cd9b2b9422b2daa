import type { JsonObject, Skill } from '@reweave/engine';
import type { Path, Problems } from '../files/problems.ts';
import type { Settings } from '../settings/settings.ts';

/** The state of reading one workflow. */
export interface Reading {
  settings: Settings;
  directory: string;
  problems: Problems;
  /** The file's, with the settings' over them. */
  vars: JsonObject;
  /** Those read so far, at any depth. */
  nodeCount: number;
  /** Every skill's name, and the skill unless it has a fault of its own. */
  skills: Map<string, Skill | undefined>;
  /** The `workflow` nodes. */
  uses: { name: string; at: Path; with: JsonObject }[];
  /** Each model that an action names, and where it first does. */
  models: Map<string, Path>;
  /** Set once an action relies on the default chain. */
  defaultChain?: string[];
  /** Where the first such action is, if that chain is empty. */
  modelless?: Path;
  /** Each complaint about a key, and where it first applies. It is a fault of the machine, and none of the file. */
  missingKeys: Map<string, Path>;
  /** The modules that were found to exist. */
  modules: Set<string>;
}

/** What another file needs of the settings and the machine, the file that runs it needs too, at that node. */
export function takeOver(reading: Reading, used: Reading, at: Path): void {
  for (const field of ['models', 'missingKeys'] as const) {
    for (const key of used[field].keys()) if (!reading[field].has(key)) reading[field].set(key, at);
  }
  reading.defaultChain ??= used.defaultChain;
  reading.modelless ??= used.modelless && at;
}
