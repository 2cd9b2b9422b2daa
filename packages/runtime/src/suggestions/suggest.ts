import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError, type Workflow } from '@reweave/engine';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { replaceFile } from '../files/rewrite/replace-file.ts';
import { contentOf } from '../files/rewrite/rewrite.ts';
import { quote } from '../files/wording.ts';
import type { Settings } from '../settings/settings.ts';
import type { Sql } from '../store/database.ts';
import { redactorFor } from '../values/redactor.ts';
import { shown } from '../values/references.ts';
import { parseWorkflow } from '../workflows/load-workflow.ts';
import { withChange } from './apply.ts';
import { gatherEvidence } from './evidence.ts';
import { type Finding, findingsOf } from './weigh.ts';

export interface WorkflowFile {
  /** Absolute. */
  file: string;
  workflow: Workflow;
}

/** A change of a workflow's file that would spare its runs a repair. */
export interface Suggestion extends Omit<Finding, 'apply'> {
  workflow: string;
  nodeId: string;
  /** From the project's directory. */
  file: string;
  /** A unified diff of this change alone. */
  diff: string;
  written: boolean;
}

export interface SuggestOptions {
  /** Only for this workflow and those that it runs. */
  workflow?: string;
  /** Applies them to the files. Of two that cannot both be applied, the second is left out. */
  write?: boolean;
}

type NodeFinding = Finding & { nodeId: string };

function diffOf(name: string, before: string, after: string): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
}

async function suggestFor(
  { file, workflow }: WorkflowFile,
  findings: NodeFinding[],
  settings: Settings,
  write: boolean,
): Promise<Suggestion[]> {
  const name = path.relative(settings.directory, file).replaceAll(path.sep, '/');
  const redactor = redactorFor(workflow, settings);
  const original = await readFile(file, 'utf8');
  const suggestions: Suggestion[] = [];
  let text = original;
  for (const { apply, ...finding } of findings) {
    const alone = await withChange(file, original, { apply }, settings);
    if (alone === undefined) continue;
    const together = write ? await withChange(file, text, { apply }, settings) : undefined;
    text = together ?? text;
    const diff = shown(redactor.text(diffOf(name, original, alone)));
    suggestions.push({ workflow: workflow.name, file: name, ...finding, diff, written: together !== undefined });
  }
  if (text !== original) await replaceFile(file, original, text);
  return suggestions;
}

/** For each file that has any: all of them, or the named workflow's and those that it runs. */
async function findingsIn(sql: Sql, files: WorkflowFile[], name?: string): Promise<Map<WorkflowFile, NodeFinding[]>> {
  const reachOf = ({ workflow }: WorkflowFile): string[] => [workflow.name, ...Object.keys(workflow.files ?? {})];
  const wanted = new Set(files.filter(({ workflow }) => workflow.name === (name ?? workflow.name)).flatMap(reachOf));
  const witnesses = files.filter((file) => reachOf(file).some((reached) => wanted.has(reached)));
  const evidence = await gatherEvidence(
    sql,
    witnesses.map(({ workflow }) => workflow),
  );
  const found = new Map<WorkflowFile, NodeFinding[]>();
  for (const file of files.filter(({ workflow }) => wanted.has(workflow.name))) {
    const findings = evidence
      .filter(({ workflow }) => workflow === file.workflow.name)
      .flatMap((node) => [...findingsOf(node)].map((finding) => ({ nodeId: node.nodeId, ...finding })));
    if (findings.length > 0) found.set(file, findings);
  }
  return found;
}

/** Turns the repairs that keep helping into changes of these files. */
export async function suggestChanges(
  sql: Sql,
  settings: Settings,
  files: WorkflowFile[],
  { workflow: name, write = false }: SuggestOptions = {},
): Promise<Suggestion[]> {
  const suggestions: Suggestion[] = [];
  for (const [file, findings] of await findingsIn(sql, files, name))
    suggestions.push(...(await suggestFor(file, findings, settings, write)));
  return suggestions;
}

/** The named workflow as it would be with the suggestions for its own file written. Nothing is written. */
export async function workflowAsSuggested(
  sql: Sql,
  settings: Settings,
  files: WorkflowFile[],
  name: string,
): Promise<Workflow> {
  for (const [{ file, workflow }, findings] of await findingsIn(sql, files, name)) {
    if (workflow.name !== name) continue;
    const original = await readFile(file, 'utf8');
    let text = original;
    for (const finding of findings) text = (await withChange(file, text, finding, settings)) ?? text;
    if (text === original) break;
    const origin = { name: path.parse(file).name, directory: path.dirname(file), file };
    return parseWorkflow(contentOf(text, { bytes: settings.limits.workflowBytes }), origin, settings);
  }
  throw new ReweaveError('BAD_USER_INPUT', `The file of ${quote(name)} has no suggestion to try.`);
}
