import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Workflow } from '@reweave/engine';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { replaceFile } from '../files/rewrite/replace-file.ts';
import type { Settings } from '../settings/settings.ts';
import type { Sql } from '../store/database.ts';
import { redactorFor } from '../values/redactor.ts';
import { shown } from '../values/references.ts';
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

function diffOf(name: string, before: string, after: string): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
}

async function suggestFor(
  { file, workflow }: WorkflowFile,
  findings: (Finding & { nodeId: string })[],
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

/** Turns the repairs that keep helping into changes of these files. */
export async function suggestChanges(
  sql: Sql,
  settings: Settings,
  files: WorkflowFile[],
  { workflow: name, write = false }: SuggestOptions = {},
): Promise<Suggestion[]> {
  const reachOf = ({ workflow }: WorkflowFile): string[] => [workflow.name, ...Object.keys(workflow.files ?? {})];
  const wanted = new Set(files.filter(({ workflow }) => workflow.name === (name ?? workflow.name)).flatMap(reachOf));
  const witnesses = files.filter((file) => reachOf(file).some((reached) => wanted.has(reached)));
  const evidence = await gatherEvidence(
    sql,
    witnesses.map(({ workflow }) => workflow),
  );
  const suggestions: Suggestion[] = [];
  for (const file of files.filter(({ workflow }) => wanted.has(workflow.name))) {
    const findings = evidence
      .filter(({ workflow }) => workflow === file.workflow.name)
      .flatMap((node) => [...findingsOf(node)].map((finding) => ({ nodeId: node.nodeId, ...finding })));
    if (findings.length > 0) suggestions.push(...(await suggestFor(file, findings, settings, write)));
  }
  return suggestions;
}
