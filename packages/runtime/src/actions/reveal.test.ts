import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { redactorFor } from '../values/redactor.ts';
import { keepHidden, shown } from '../values/references.ts';
import { bench } from './testing/bench.ts';

const files = { '.env': 'SHORT=7-chars\nLONG=8--chars\nPLAIN=15---characters\nKEY=16----characters\n' };
const named = { a: '{{ secrets.SHORT }}', b: '{{ secrets.LONG }}' };

test('a prompt keeps the mask of a long value only, and says so', async () => {
  const simulator = await startSimulator({ seed: 1, script: () => 'Done.' });
  onTestFinished(() => simulator.close());
  const config = { providers: { one: { baseUrl: simulator.baseUrl('one'), simulated: true } } };
  const node = { needs: 'other', with: named, llm: { models: ['one/m'], prompt: '{{ needs.other.said }}' } };
  const { perform, assignment, settings } = await bench(node, { files, config });
  const redactor = redactorFor(assignment.workflow, await settings());
  const ask = (other) => perform({ needs: { other: redactor.json(other) } });

  expect((await ask({ said: '7-chars 8--chars 15---characters 16----characters' })).masked).toBe(true);
  expect((await ask({ said: '7-chars', unread: '8--chars' })).masked).toBeUndefined();
  expect(simulator.calls.map(({ prompt }) => prompt)).toEqual([
    '7-chars [redacted] 15---characters [redacted]',
    '7-chars',
  ]);
});

test('an edit keeps what the masks that it left alone were hiding', async () => {
  const { assignment, settings } = await bench({ run: 'true', with: named }, { files });
  const redactor = redactorFor(assignment.workflow, await settings());
  const original = { kept: ['a 7-chars'], '8--chars': 1, changed: '7-chars' };
  const stored = redactor.json(original);
  const edit = { changed: 'new', added: 'new' };
  expect(() => keepHidden({ ...shown(stored), added: '[redacted]' }, stored)).toThrow(/hidden value/);
  expect(keepHidden({ ...shown(stored), ...edit }, stored)).toEqual(redactor.json({ ...original, ...edit }));
});

test("a failure may name a node whose id holds a secret's text", async () => {
  const run = ['sh', '-c', `echo '{"failure": {"blockedOn": "other", "message": "other"}}'; exit 1`];
  const { perform } = await bench({ run, with: { a: '{{ secrets.PART }}' } }, { env: { PART: 'othe' } });
  expect((await perform()).failure).toMatchObject({ blockedOn: 'other', message: '[redacted]r' });
});
