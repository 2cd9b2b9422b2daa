import type { JsonObject, Skill } from '@reweave/engine';
import type { PlainFunction } from '../actions/given-functions.ts';
import type { FieldPath, Problems } from '../files/problems.ts';
import type { Settings } from '../settings/settings.ts';

/** A `workflow` node. */
export interface WorkflowUse {
  name: string;
  at: FieldPath;
  with: JsonObject;
}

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
  uses: WorkflowUse[];
  /** Each model that an action names, and where it first does. */
  models: Map<string, FieldPath>;
  /** Set once an action relies on the default chain. */
  defaultChain?: string[];
  /** Where the first such action is, if that chain is empty. */
  modelless?: FieldPath;
  /** Each complaint about a key, and where it first applies. It is a fault of the machine, and none of the file. */
  missingKeys: Map<string, FieldPath>;
  /** Each function of a module that exists, and where it is first called. */
  functions: Map<string, { file: string; module: string; name: string; at: FieldPath }>;
  /** Those that a program has put in its definition, by their place. */
  plainFunctions: Map<string, PlainFunction>;
}

/** What another file needs of the settings and the machine, the file that runs it needs too, at that node. */
export function takeOver(reading: Reading, used: Reading, at: FieldPath): void {
  for (const field of ['models', 'missingKeys'] as const) {
    for (const key of used[field].keys()) if (!reading[field].has(key)) reading[field].set(key, at);
  }
  for (const [key, called] of used.functions)
    if (!reading.functions.has(key)) reading.functions.set(key, { ...called, at });
  reading.defaultChain ??= used.defaultChain;
  reading.modelless ??= used.modelless && at;
}
