import { expect, test } from 'vitest';
import { wayOf } from './fingerprint.ts';

const way = (message, data = [], rest = {}) => wayOf({ kind: 'ACTION_FAILED', message, ...rest }, data);

test.each([
  ['No customer "Ann Lee"', [{ name: 'Ann Lee' }], 'No customer "Bo"', [{ name: 'Bo' }]],
  ['No file /in/Ann%20Lee', ['Ann Lee'], 'No file /in/elm', ['elm']],
  ['550 unknown: ann@example.com', [], '550 unknown: bo@example.org, cy@example.org and di@example.org', []],
  ['Exit code 1: no disk\n\nat line one', [], 'Exit code 1: no disk\n\nsomewhere else', []],
])('%j reads like the same fault with other data', (first, firstData, second, secondData) => {
  expect(way(first, firstData)).toBe(way(second, secondData));
});

test('the status, the exit code, the kind and the words tell faults apart', () => {
  const ways = [{ status: 404 }, { status: 401 }, { exitCode: 1 }, { exitCode: 2 }, { kind: 'AUTH' }, {}].map((rest) =>
    way('No.', [], rest),
  );
  expect(new Set([...ways, way('Not now.'), way('Note.', ['No'])]).size).toBe(8);
});

test.each([
  'Request failed with status code N',
  'curl: (22) The requested URL returned error: N',
  'HTTP N for order 7',
])('a status that a message quotes tells failures apart: %s', (message) =>
  expect(way(message.replace('N', '404'))).not.toBe(way(message.replace('N', '401'))),
);

test('values that begin alike are each found', () => {
  const data = [['ann', 'ann l', 'ann lee', 'anna', 'an', 'bo', ' ']];
  expect(way('No ann lu, annz or ann lee for bo', data)).toBe(way('No # lu, annz or # for #'));
});
