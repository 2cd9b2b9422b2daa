import { definitionIdOf, type Json, type RunState } from '@reweave/engine';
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

function skipProblems(state: RunState, expected?: string[]): Problem[] {
  if (!expected) return [];
  const actual = skippedIn(state);
  // A node inside one that is skipped has no instance at all.
  const isSkipped = (name: string): boolean =>
    actual.some((id) => [id, definitionIdOf(id)].some((path) => name === path || name.startsWith(`${path}/`)));
  const holds = expected.length === 0 ? actual.length === 0 : expected.every(isSkipped);
  return holds ? [] : mismatch('What is skipped', expected, actual);
}

/** What does not hold of a run that is at rest. */
export function problemsOf(state: RunState, expected: TestCase['expect'] = {}): Problem[] {
  const { status = 'COMPLETED', output, outputs = {}, skipped, repairs } = expected;
  const { head, nodes, mutations } = state;
  if (head.status !== status) {
    const message = `The run is ${head.status}, and was expected to be ${status}. ${whyUnfinished(state) ?? ''}`;
    return [{ message: message.trim(), diff: diffOf(status, head.status) }];
  }
  const made = [...mutations.values()].map(({ type }) => type);
  return [
    ...mismatch('The output', output, head.output),
    ...Object.entries(outputs).flatMap(([id, value]) =>
      mismatch(`The output of \`${id}\``, value, nodes.get(id)?.output),
    ),
    ...skipProblems(state, skipped),
    ...mismatch('The list of repairs', repairs, made),
  ];
}
