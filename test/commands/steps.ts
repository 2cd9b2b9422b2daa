import { expect } from 'vitest';
import { type Ending, scratchProject } from '../support/index.ts';

const PRELUDE = `
import { appendFileSync, existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
const log = (line) => appendFileSync(new URL('../log', import.meta.url), line + '\\n');
const untilReleased = async () => { while (!existsSync(new URL('../release', import.meta.url))) await sleep(20); };
`;

export const FLOW = 'workflows/flow.yaml';

export const step = (name: string, rest = {}) => ({ call: `./steps.mjs#${name}`, idempotent: true, ...rest });

/** A project with one workflow, `flow`. Its steps can `log` to the file `log`, and wait for the file `release`. */
export function projectWith(steps: string, nodes: object = { work: step('work') }, rest = {}) {
  return scratchProject({ 'workflows/steps.mjs': PRELUDE + steps, [FLOW]: { nodes, ...rest } });
}

/** One clear message on stderr, exit code 2, and no stack trace. */
export function expectRefusal({ code, stdout, stderr }: Ending, ...mentions: RegExp[]) {
  for (const mention of mentions) expect(stderr).toMatch(mention);
  expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
}
