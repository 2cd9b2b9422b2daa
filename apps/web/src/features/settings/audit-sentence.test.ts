import { expect, test } from 'vitest';
import { phraseOf } from './audit-sentence.ts';

test.each([
  ['APPROVE', 'FLAGGED_OUTPUT', false, 'kept the output of'],
  ['APPROVE', 'FAILURE', true, 'let the run go on at'],
  ['SKIP', 'FAILURE', true, 'ended the run, with nothing undone, at'],
  ['PROVIDE_OUTPUT', 'QUESTION', false, 'answered'],
])('%s of a %s, where holding the whole run is %s, reads "%s"', (resolvedWith, kind, ofRun, did) => {
  const escalation = { workflow: 'pay', nodeId: 'send', kind, ofRun, resolvedWith };
  expect(phraseOf({ action: 'resolveEscalation', subject: 'e1', escalation })).toMatchObject({
    did,
    what: 'send in pay',
  });
});
