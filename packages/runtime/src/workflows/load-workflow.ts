import path from 'node:path';
import { findCycle, type NodeSpec, type Workflow } from '@reweave/engine';
import { Problems } from '../files/problems.ts';
import { readDocument } from '../files/read-document.ts';
import { isMapping } from '../files/spelled.ts';
import { quote } from '../files/wording.ts';
import { findLocalModel } from '../providers/ollama.ts';
import type { Settings } from '../settings/settings.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { buildNode, buildSkill, checkSchema, checkValues } from './build-node.ts';
import { buildPolicy } from './build-policy.ts';
import { checkHeadTemplates } from './check-templates.ts';
import { lacksOf, type Note, notesOf } from './readiness.ts';
import type { Reading } from './reading.ts';
import { type HeadFile, headFile, nodeFile, skillFile } from './workflow-file.ts';

const NAME = /^[\p{L}\p{M}\p{N}_.-]{1,200}$/u;
const LONGEST_CYCLE_SHOWN = 30;

export interface Origin {
  /** Used if the definition has no name. */
  name: string;
  directory: string;
}

/** A workflow that is valid, though this machine may lack what it takes to run it. */
export interface Inspection {
  workflow: Workflow;
  notes: Note[];
  /** Those that its actions name. */
  models: string[];
  /** An action names no model, and neither the settings nor a key gives it one. */
  lacksModel: boolean;
}

interface Draft {
  definition: unknown;
  origin: Origin;
  problems: Problems;
}

/** Reads and validates a workflow file, ready to run. A `ReweaveError` lists its problems, one a line. */
export async function loadWorkflow(file: string, settings: Settings): Promise<Workflow> {
  return buildToRun(await readDraft(file, settings), settings);
}

/** The same for a definition in the file's form. */
export function parseWorkflow(definition: unknown, origin: Origin, settings: Settings): Promise<Workflow> {
  return buildToRun({ definition, origin, problems: new Problems({ name: origin.name }) }, settings);
}

/** Validates a workflow file with no need of a key or a server. */
export async function inspectWorkflow(file: string, settings: Settings): Promise<Inspection> {
  const { workflow, reading } = await build(await readDraft(file, settings), settings);
  return { workflow, notes: notesOf(reading), models: [...reading.models.keys()], lacksModel: !!reading.modelless };
}

async function readDraft(file: string, settings: Settings): Promise<Draft> {
  const { value, problems } = await readDocument(file, {
    bytes: settings.limits.workflowBytes,
    setting: 'limits.workflowBytes',
  });
  return { definition: value, origin: { name: path.parse(file).name, directory: path.dirname(file) }, problems };
}

async function buildToRun(draft: Draft, settings: Settings): Promise<Workflow> {
  const { workflow, reading } = await build(draft, settings);
  // Ollama is asked only when a node has no other model.
  const local = reading.modelless && (await findLocalModel(settings));
  if (local && 'model' in local) return buildToRun(draft, { ...settings, fallback: [local.model] });
  for (const [at, message] of lacksOf(reading, local?.lack)) draft.problems.add(at, message);
  if (draft.problems.any) throw draft.problems.toError();
  return workflow;
}

async function build(
  { definition, origin, problems }: Draft,
  settings: Settings,
): Promise<{ workflow: Workflow; reading: Reading }> {
  if (!isMapping(definition)) {
    problems.add(
      [],
      `${definition === null ? 'The file is empty.' : 'This is not a mapping.'} A workflow starts with "nodes:".`,
    );
    throw problems.toError();
  }
  const [nodeEntries, skillEntries] = [entriesOf(definition.nodes), entriesOf(definition.skills)];
  if (nodeEntries.length > settings.limits.nodes) {
    problems.add(
      ['nodes'],
      `${nodeEntries.length} nodes are over the limit of ${settings.limits.nodes} (the setting limits.nodes).`,
    );
    throw problems.toError('LIMIT_EXCEEDED');
  }
  // Fields that start with x- are a place for anchors.
  const own = Object.entries(definition).filter(([key]) => !key.startsWith('x-'));
  const head = problems.parse(headFile, Object.fromEntries(own)) ?? {};
  if (nodeEntries.length === 0 && !problems.any)
    problems.add(['nodes'], 'A workflow needs at least one node under "nodes:".');

  const directory = path.resolve(origin.directory);
  const nodeIds = new Set(nodeEntries.map(([id]) => id));
  const reading: Reading = {
    settings,
    directory,
    problems,
    vars: { ...head.vars, ...settings.vars },
    nodeIds,
    skills: new Map(),
    models: new Map(),
    missingKeys: new Map(),
    modules: new Set(),
  };
  readSkills(skillEntries, reading);
  const nodes = readNodes(nodeEntries, reading);
  checkHead(head, reading);
  const { name = origin.name, title, description, input, output, budget = {}, escalation = {} } = head;
  const { concurrency = 32, repair = 'auto', onCrash = 'resume' } = head;
  const policy = await buildPolicy(budget, reading);
  if (problems.any) throw problems.toError();
  const workflow: Workflow = withoutAbsent({
    ...{ name, title, description, directory, input, output, budget, concurrency, repair, onCrash },
    vars: Object.keys(reading.vars).length > 0 ? reading.vars : undefined,
    escalation: { timeoutMs: escalation.timeout ?? 86_400_000, onTimeout: escalation.onTimeout ?? 'fail' },
    skills: [...reading.skills.values()].filter((skill) => skill !== undefined),
    nodes,
    policy,
  });
  return { workflow, reading };
}

function entriesOf(value: unknown): [string, unknown][] {
  return isMapping(value) ? Object.entries(value) : [];
}

function checkName(section: string, name: string, { problems }: Reading): void {
  if (!NAME.test(name))
    problems.add([section, name], `${quote(name)} cannot be a name. Use up to 200 letters, digits, _, - and dots.`);
}

function readSkills(entries: [string, unknown][], reading: Reading): void {
  for (const [name, value] of entries) {
    checkName('skills', name, reading);
    const written = reading.problems.parse(skillFile, value ?? {}, ['skills', name]);
    reading.skills.set(name, written && buildSkill(name, written, reading));
  }
}

function readNodes(entries: [string, unknown][], reading: Reading): NodeSpec[] {
  const nodes = entries.flatMap(([id, value]) => {
    checkName('nodes', id, reading);
    const written = reading.problems.parse(nodeFile, value ?? {}, ['nodes', id]);
    return (written && buildNode(id, written, reading)) ?? [];
  });
  const cycle = findCycle(nodes);
  if (cycle) reading.problems.add(['nodes', cycle[0] ?? '', 'needs'], describeCycle(cycle));
  return nodes;
}

function describeCycle(cycle: string[]): string {
  const ids = [...new Set(cycle)];
  const shown = ids.length > LONGEST_CYCLE_SHOWN ? [...ids.slice(0, LONGEST_CYCLE_SHOWN), '…'] : ids;
  return `The needs form a cycle: ${[...shown, ids[0]].join(' → ')}. Remove one of them.`;
}

function checkHead(head: HeadFile, reading: Reading): void {
  checkSchema(head.input, ['input'], reading);
  checkValues({ output: head.output }, [], reading);
  checkHeadTemplates(head, reading);
}
