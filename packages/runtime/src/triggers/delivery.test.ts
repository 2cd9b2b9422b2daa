import { expect, test } from 'vitest';
import { bodyOf, headersOf } from './delivery.ts';

const read = (body, type) => bodyOf({ headers: { 'content-type': type }, body }, { nesting: 10 });
const LATIN = Buffer.from('{"name":"Jörg"}', 'latin1');

test('a body is read in its charset, or refused', () => {
  expect(read(Buffer.from('\uFEFF{"name":"Jörg"}'), 'application/json')).toEqual({ name: 'Jörg' });
  expect(read(LATIN, 'application/json; charset=ISO-8859-1')).toEqual({ name: 'Jörg' });
  expect(() => read(LATIN, 'application/json')).toThrow('The body is not utf-8 text.');
});

test('a field that a form repeats keeps all its values', () => {
  const form = Buffer.from('tag=a&name=J%C3%B6rg+K&tag=b');
  expect(read(form, 'application/x-www-form-urlencoded')).toEqual({ tag: ['a', 'b'], name: 'Jörg K' });
});

test('a header that may be a credential is withheld', () => {
  expect(headersOf({ headers: { 'x-shop-auth': 'a', 'x-author': 'b' } })).toEqual({ 'x-author': 'b' });
});
