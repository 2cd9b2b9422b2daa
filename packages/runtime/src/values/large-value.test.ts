import { randomBytes } from 'node:crypto';
import { readSync } from 'node:fs';
import { copyValue, type Json, merged, stringifyJson } from '@reweave/engine';
import { afterEach, expect, test, vi } from 'vitest';
import { placeFields } from '../actions/threads/apart-fields.js';
import type { CallMessage } from '../actions/threads/messages.ts';
import { piecesOf } from '../store/pieces.ts';
import { callersCopy } from './callers-copy.ts';
import { toJson } from './json-values.ts';
import { chunksOf, jsonParts } from './large-json.ts';
import { LARGE, makeLazy, parseShared } from './large-value.ts';
import { Redactor } from './redactor.ts';
import { Spool } from './spool.ts';
import { type FileBlock, readBlock, readText } from './spooled.js';

const noise = (characters: number): string => randomBytes(characters / 2).toString('hex');

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test('a value that has left memory is parsed again when it is read, and not when it is passed on', () => {
  const text = noise(LARGE);
  const holder = { output: { text } };
  makeLazy(holder, 'output');
  makeLazy({ output: 'x'.repeat(25 * 2 ** 20) }, 'output');

  const parse = vi.spyOn(JSON, 'parse');
  const passedOn = merged(copyValue(holder, 'output', {}, 'big'), { small: 1 });
  const json = Buffer.concat([...chunksOf(jsonParts({ needs: passedOn, absent: undefined }))]).toString();
  expect(json).toBe(`{"needs":{"big":{"text":"${text}"},"small":1}}`);
  expect(parse).not.toHaveBeenCalled();
  expect([holder.output, passedOn]).toEqual([{ text }, { big: { text }, small: 1 }]);
  expect(parse).toHaveBeenCalledTimes(1);
});

test('equal values are one in memory, and a caller gets a copy of its own', () => {
  const json = JSON.stringify([noise(LARGE)]);
  const holder = { output: parseShared(json) };
  expect(parseShared(json)).toBe(holder.output);
  makeLazy(holder, 'output');
  (callersCopy(holder).output as string[]).pop();
  expect(holder.output).toHaveLength(1);
  holder.output = 1;
  expect(merged(holder, {})).toEqual({ output: 1 });
});

test.each([
  ['undefined', undefined],
  ['a field that is undefined', { absent: undefined }],
  ['infinity', Infinity],
  ['minus zero', -0],
  ['a date', new Date(0)],
  ['a short bigint', 1n],
])('%s in a large value does not reach another that has the same JSON', (_, odd) => {
  const rendered = [noise(LARGE), odd];
  makeLazy({ rendered }, 'rendered');
  const json = stringifyJson(rendered);
  expect((parseShared(json) as Json[])[1]).toStrictEqual(JSON.parse(json)[1]);
  expect((toJson(rendered, 'It', { valueBytes: 2 * LARGE, nesting: 9 }) as Json[])[1]).toStrictEqual(
    JSON.parse(json)[1],
  );
});

test('a secret in a lazy field is found by each redactor that knows it', () => {
  const holder = { output: `${noise(LARGE)} open sesame` };
  makeLazy(holder, 'output');
  expect(new Redactor(['other words']).masked(holder)).toBe(holder);
  expect(new Redactor(['open sesame']).masked(holder).output).toMatch(/ \[redacted\]$/);
});

test('a spool writes nothing readable, and cannot be read once it is closed', () => {
  const text = 'secret😀'.repeat(50_000);
  const spool = new Spool().add(Buffer.from(text));
  const block = spool.blocks[0] as FileBlock;
  const onDisk = Buffer.alloc(block.length);
  readSync(block.fd, onDisk, 0, block.length, 0);
  expect([onDisk.includes('secret'), readText(spool.blocks) === text]).toEqual([false, true]);
  spool.close();
  expect(() => readBlock(block)).toThrow();
});

test('a closed spool writes to no file that has its descriptor now', () => {
  const first = new Spool().add(Buffer.from(noise(2 ** 18)));
  first.close();
  const text = noise(2 ** 19);
  const second = new Spool().add(Buffer.from(text));
  first.add(Buffer.from(text));
  expect(readText(second.blocks) === text).toBe(true);
});

test('a function that reads a large value after its step has ended is told so', () => {
  const spool = new Spool().add(Buffer.from(JSON.stringify(noise(2 ** 18))));
  const source = { hash: 'gone', bytes: 2 ** 18, blocks: spool.blocks };
  const call = { context: { input: null }, apart: [{ key: 'input', source }] };
  placeFields(call as unknown as CallMessage);
  spool.close();
  expect(() => call.context.input).toThrow('read it before the function returns');
});

test('a spool with no folder to write in loses nothing', () => {
  vi.stubEnv('TMPDIR', '/no/such/folder');
  const text = noise(2 ** 19);
  expect(readText(new Spool().add(Buffer.from(text)).add(Buffer.from('!')).blocks) === `${text}!`).toBe(true);
});

test.each([
  ['numbers', Array.from({ length: 60_000 }, (_, n) => n).join()],
  ['one character', 'x'.repeat(400_000)],
  ['a repeated line', 'All work and no play makes a dull day.\n'.repeat(10_000)],
  [
    'surrogate pairs',
    Array.from({ length: 200_000 }, (_, n) => String.fromCodePoint(0x1f300 + ((n * n) % 701))).join(''),
  ],
])('a text of %s shares most of its pieces with one that starts otherwise', (_, text) => {
  const known = new Set(piecesOf(text));
  const pieces = piecesOf(`A new start. ${text}`);
  expect(pieces.join('') === `A new start. ${text}`).toBe(true);
  expect(pieces.filter((piece) => /[\ud800-\udbff]$/.test(piece))).toEqual([]);
  expect([...new Set(pieces)].filter((piece) => !known.has(piece)).join('').length).toBeLessThan(text.length / 5);
});
