import { definitionIdOf, type Instance, type Json, lineOf, type RunState } from '@reweave/engine';
import { shown } from '../../values/references.ts';
import { diffOf, isSameJson } from '../diff.ts';
import { whyUnfinished } from '../dry-run.ts';
import type { TestCase } from './test-file.ts';

export interface Problem {
  message: string;
  /** `-` marks what was expected, and `+` what came. */
  diff: string[];
}

function mismatch(what: string, expected: Json | undefined, actual: Json | undefined): Problem[] {
  const got = shown(actual ?? null) as Json;
  if (expected === undefined || isSameJson(expected, got)) return [];
  return [{ message: `${what} is not as expected.`, diff: diffOf(expected, got) }];
}

export function skippedIn({ nodes }: RunState): string[] {
  const skipped = [...nodes.values()].filter(({ phase, removed }) => phase.type === 'Skipped' && !removed);
  return skipped.map(({ spec }) => spec.id);
}

function instancesNamed({ nodes }: RunState, name: string): Instance[] {
  return [...nodes.values()].filter(
    ({ spec: { id }, origin, removed }) => !removed && origin !== 'repair' && [id, definitionIdOf(id)].includes(name),
  );
}

/** A node with items or rounds is skipped only if each of them is. One inside a node that is skipped has no instance. */
function isSkipped(state: RunState, name: string): boolean {
  const named = instancesNamed(state, name);
  const parents = new Set(named.map(({ parent }) => parent));
  const innermost = named.filter(({ spec }) => !parents.has(spec.id));
  if (innermost.length > 0)
    return innermost.every(({ spec }) => [...lineOf(state, spec.id)].some(({ phase }) => phase.type === 'Skipped'));
  const outer = name.replace(/(\/[^/]+|\[\d+\])$/, '');
  return outer !== name && isSkipped(state, outer);
}

function outputProblems({ nodes }: RunState, id: string, expected: Json): Problem[] {
  const phase = nodes.get(id)?.phase.type;
  if (phase === 'Done' || phase === 'Skipped')
    return mismatch(`The output of \`${id}\``, expected, nodes.get(id)?.output);
  const why = phase ? 'has not finished' : 'is no step of this run';
  return [{ message: `\`${id}\` ${why}, so it has no output.`, diff: [] }];
}

function skipProblems(state: RunState, expected?: string[]): Problem[] {
  if (!expected) return [];
  const actual = skippedIn(state);
  const holds = expected.length === 0 ? actual.length === 0 : expected.every((name) => isSkipped(state, name));
  return holds ? [] : mismatch('What is skipped', expected, actual);
}

/** What does not hold of a run that is at rest. */
export function problemsOf(state: RunState, expected: TestCase['expect'] = {}): Problem[] {
  const { status = 'COMPLETED', output, outputs = {}, skipped, repairs } = expected;
  const { head, mutations } = state;
  if (head.status !== status) {
    const message = `The run is ${head.status}, and was expected to be ${status}. ${whyUnfinished(state) ?? ''}`;
    return [{ message: message.trim(), diff: diffOf(status, head.status) }];
  }
  const made = [...mutations.values()].map(({ type }) => type);
  return [
    ...mismatch('The output', output, head.output),
    ...Object.entries(outputs).flatMap(([id, value]) => outputProblems(state, id, value)),
    ...skipProblems(state, skipped),
    ...mismatch('The list of repairs', repairs, made),
  ];
}
