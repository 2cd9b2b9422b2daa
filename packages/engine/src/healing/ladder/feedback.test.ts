import { expect, test } from 'vitest';
import { fails, play } from '../../testing/play.ts';

/** A list that fits a model only one item at a time, and whose check wants capitals. */
function playList(isRight) {
  const list = (job) => (job.piece.length > 1 ? fails('CONTEXT_OVERFLOW') : [isRight(job) ? 'AB' : 'ab']);
  const check = ({ output }) => (output.includes('ab') ? fails('CHECK_FAILED', 'Use capitals.') : undefined);
  return play(
    { nodes: { list: { llm: ['a/m', 'b/m'], with: { items: [1, 2, 3] }, split: 'items', check: true } } },
    { steps: { list }, checks: { list: check } },
  );
}

test('a split that was needed stays when the whole is rejected, and its parts are told why', () => {
  const story = playList(({ feedback }) => feedback === 'Use capitals.');
  expect([story.status, story.node('list').output]).toEqual(['COMPLETED', ['AB', 'AB', 'AB']]);
  expect(story.log.at(-1)).toBe('1 LOOP_BACK FEEDBACK');
});

test('the parts of a rejected whole move to the next model', () => {
  const story = playList(({ model }) => model === 'b/m');
  expect([story.status, story.node('list').output]).toEqual(['COMPLETED', ['AB', 'AB', 'AB']]);
  expect(story.log.slice(-3)).toEqual(Array(3).fill('1 REPLACE_NODE OTHER_MODEL'));
});

test('a whole that is always rejected goes to a person, with its split in place', () => {
  const story = playList(() => false);
  expect([story.status, story.log.filter((line) => line.endsWith('UNDO'))]).toEqual(['PAUSED', []]);
});

test('an answer that comes back unchanged is not shown again, though the complaint is', () => {
  const answers = ['Bruges', 'Bruges', 'Bergen', 'Brussels'];
  const told = [];
  const city = ({ rejected, feedback }) => answers[told.push([rejected, feedback]) - 1];
  const check = ({ output }) => (output === 'Brussels' ? undefined : fails('CHECK_FAILED', 'Not in the note.'));
  play({ nodes: { city: { llm: ['a/m', 'b/m'], check: true } } }, { steps: { city }, checks: { city: check } });
  expect(told.slice(1)).toEqual([
    ['Bruges', 'Not in the note.'],
    [undefined, 'Not in the note.'],
    ['Bergen', 'Not in the note.'],
  ]);
});
