import path from 'node:path';
import { ReweaveError, type Workflow } from '@reweave/engine';
import type { Problems } from '../files/problems.ts';
import { isMapping } from '../files/spelled.ts';
import { quote, suggest } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import { DAY_MS } from '../timers.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { checkToolCycles } from './build-agent.ts';
import { buildGraph, checkName, entriesOf } from './build-graph.ts';
import { buildSkill, checkSchema, checkValues } from './build-node.ts';
import { buildPolicy } from './build-policy.ts';
import { buildTriggers } from './build-triggers.ts';
import { checkTemplates } from './check-templates.ts';
import { findWorkflow, folderOf, readWorkflowFile } from './find-workflow.ts';
import { IN_PLACE } from './heavy-files.ts';
import { inFile, inSkill, type Readable } from './readable.ts';
import { type Reading, takeOver, type WorkflowUse } from './reading.ts';
import { closedFields, requiredFields, shapeOf } from './shapes.ts';
import { headFile, skillFile } from './workflow-file.ts';

export interface Origin {
  /** Used if the definition has no name. */
  name: string;
  directory: string;
  /** Absolute. A definition that a program passes has none. */
  file?: string;
}

export interface Draft {
  definition: unknown;
  origin: Origin;
  problems: Problems;
}

export interface Built {
  workflow: Workflow;
  reading: Reading;
}

/** What the files that one workflow runs, at any depth, have in common. */
interface Family {
  settings: Settings;
  folders: string[];
  /** A larger file ends the reading with `TooHeavy`. */
  inPlace: number;
  /** By the name that `workflow` nodes use. Each is built once. */
  members: Map<string, Built | ReweaveError>;
}

export async function readDraft(file: string, settings: Settings, inPlace: number): Promise<Draft> {
  const { value, problems } = await readWorkflowFile(file, settings, inPlace);
  const origin = { name: path.parse(file).name, directory: path.dirname(file), file: path.resolve(file) };
  return { definition: value, origin, problems };
}

/** Validates a definition and the files that it runs. A `ReweaveError` lists its problems, one a line. */
export async function buildWorkflow(draft: Draft, settings: Settings, inPlace = IN_PLACE.always): Promise<Built> {
  const { file } = draft.origin;
  const folders = [...new Set([...(file ? [path.dirname(file)] : []), folderOf(settings)])];
  const family: Family = { settings, folders, inPlace, members: new Map() };
  const built = await buildFile(draft, family, []);
  if (family.members.size === 0) return built;
  const files = Object.fromEntries([...family.members].map(([name, member]) => [name, (member as Built).workflow]));
  return { ...built, workflow: { ...built.workflow, files } };
}

/** `callers` are the files that lead to this one. */
async function buildFile({ definition, origin, problems }: Draft, family: Family, callers: Origin[]): Promise<Built> {
  const { settings } = family;
  if (!isMapping(definition)) {
    problems.add(
      [],
      `${definition === null ? 'The file is empty.' : 'This is not a mapping.'} A workflow starts with "nodes:".`,
    );
    throw problems.toError();
  }
  // Fields that start with x- are a place for anchors.
  const own = Object.entries(definition).filter(([key]) => !key.startsWith('x-'));
  const head = problems.parse(headFile, Object.fromEntries(own)) ?? {};
  const { name = origin.name, title, description, input, output, budget = {}, escalation = {} } = head;
  const { concurrency = 32, repair = 'auto', onCrash = 'resume' } = head;
  const directory = path.resolve(origin.directory);
  const reading: Reading = {
    settings,
    directory,
    problems,
    vars: { ...head.vars, ...settings.vars },
    nodeCount: 0,
    skills: new Map(),
    uses: [],
    models: new Map(),
    missingKeys: new Map(),
    functions: new Map(),
    plainFunctions: new Map(),
  };
  const readable = inFile(input);
  readSkills(definition.skills, inSkill(readable), reading);
  const nodes = buildGraph({ nodes: definition.nodes, output }, [], readable, reading);
  checkSchema(input, ['input'], reading);
  checkValues({ output }, [], reading);
  checkTemplates(title, ['title'], { ...readable, names: ['input', 'vars'] }, reading);
  checkTemplates(head.limit?.key, ['limit', 'key'], { ...readable, names: ['input', 'vars'] }, reading);
  const triggers = buildTriggers(head.triggers, input, reading);
  await readUsedFiles(reading, family, [...callers, origin]);
  const policy = await buildPolicy(budget, reading);
  const functions = reading.plainFunctions.size > 0 ? [...reading.plainFunctions.keys()] : undefined;
  if (functions && definition.name == null)
    problems.add(['name'], 'A workflow with plain functions needs a name, by which its runs find them again.');
  if (problems.any) throw problems.toError();
  const workflow: Workflow = withoutAbsent({
    ...{ name, title, description, directory, input, output, budget, concurrency, repair, onCrash },
    triggers,
    limit: head.limit && withoutAbsent(head.limit),
    vars: Object.keys(reading.vars).length > 0 ? reading.vars : undefined,
    escalation: { timeoutMs: escalation.timeout ?? DAY_MS, onTimeout: escalation.onTimeout ?? 'fail' },
    skills: [...reading.skills.values()].filter((skill) => skill !== undefined),
    nodes,
    policy,
    functions,
  });
  return { workflow, reading };
}

function readSkills(skills: unknown, readable: Readable, reading: Reading): void {
  // A skill may have a later one as a tool.
  for (const [name] of entriesOf(skills)) reading.skills.set(name, undefined);
  for (const [name, value] of entriesOf(skills)) {
    checkName(name, ['skills', name], reading);
    const written = reading.problems.parse(skillFile, value ?? {}, ['skills', name]);
    reading.skills.set(name, written && buildSkill(name, written, readable, reading));
  }
  checkToolCycles(reading);
}

async function readUsedFiles(reading: Reading, family: Family, callers: Origin[]): Promise<void> {
  for (const use of reading.uses) {
    const at = [...use.at, 'workflow'];
    const member = family.members.get(use.name) ?? (await buildMember(use.name, family, callers).catch(refusalOf));
    family.members.set(use.name, member);
    if (member instanceof ReweaveError) reading.problems.add(at, member.message);
    else {
      takeOver(reading, member.reading, at);
      checkInput(use, member.workflow, reading);
    }
  }
}

function checkInput({ name, at, with: given }: WorkflowUse, { input }: Workflow, { problems }: Reading): void {
  const shape = shapeOf(input);
  const fields = closedFields(shape);
  for (const key of requiredFields(shape).filter((required) => !Object.hasOwn(given, required)))
    problems.add([...at, 'with'], `${quote(name)} requires the input ${quote(key)}. Give it under with.`);
  for (const key of Object.keys(given)) {
    if (fields && !fields.includes(key))
      problems.add([...at, 'with', key], () => `${quote(name)} takes no input ${quote(key)}.${suggest(key, fields)}`);
  }
}

function refusalOf(error: unknown): ReweaveError {
  if (error instanceof ReweaveError) return error;
  throw error;
}

async function buildMember(name: string, family: Family, callers: Origin[]): Promise<Built> {
  const { folders, settings, inPlace } = family;
  const file = await findWorkflow(name, folders, settings, inPlace);
  const start = callers.findIndex((caller) => caller.file === file);
  if (start >= 0) {
    const cycle = [...callers.slice(start), callers[start]].map((caller) => caller?.name);
    throw new ReweaveError('BAD_USER_INPUT', `The files form a cycle: ${cycle.join(' → ')}. For a loop, use repeat.`);
  }
  try {
    return await buildFile(await readDraft(file, settings, inPlace), family, callers);
  } catch (error) {
    const [first, ...more] = refusalOf(error).message.split('\n');
    const rest = more.length > 0 ? ' Check that file for its other problems.' : '';
    throw new ReweaveError('BAD_USER_INPUT', `${quote(name)} is not valid: ${first}${rest}`);
  }
}
