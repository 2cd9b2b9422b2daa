import { createHash, createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { compacted, dataDigestOf, linkHash, signHead } from './chain.ts';

const sha = (text: string) => createHash('sha256').update(text).digest('hex');

// Stored logs depend on these texts, so they are written out here.
test('the encoding is the documented one', () => {
  const link = { runId: 'r', seq: 2, type: 'NodeStarted', at: 1700000000000 };
  expect(linkHash('abc', link, dataDigestOf('{"a":"é"}'))).toBe(
    sha(`reweave.1\nabc\nr\n2\nNodeStarted\n1700000000000\n${sha('{"a":"é"}')}`),
  );
  expect(compacted('{}')).toBe(`{"$digest":"${sha('{}')}"}`);
  expect(signHead('key', 'r', { seq: 2, hash: 'abc' })).toBe(
    createHmac('sha256', 'key').update('reweave.1\nhead\nr\n2\nabc').digest('hex'),
  );
});
