import { expect, test } from 'vitest';
import { renderText } from '../templates/render.ts';
import { Redactor } from './redactor.ts';
import { keepHidden, referenceTo } from './references.ts';

const [A, B] = ['A', 'B'].map((name) => referenceTo(name, `value of ${name}`, 'plain.0'));

test('an item keeps what it hid when others are removed, unless it cannot be told from them', () => {
  expect(keepHidden(['b [redacted]'], [`a ${A}`, `b ${B}`])).toEqual([`b ${B}`]);
  expect(() => keepHidden(['[redacted]'], [A, B])).toThrow(/hidden value/);
  expect(keepHidden({ a: '[redacted]', own: 'x [redacted]' }, { a: A, own: 'x [redacted]' }).a).toBe(A);
});

test.each(['k&y<1>\\u00e9/x', 'k\\u0026y\\u003c1\\u003eé/x', 'k&amp;y&lt;1&gt;é/x', 'k%26y%3C1%3E%C3%A9/x'])(
  'a secret is known as other languages escape it: %s',
  (text) => expect(new Redactor(['k&y<1>é/x']).text(text)).toBe('[redacted]'),
);

test.each(['escape', 'escape_once', 'xml_escape', 'url_encode', 'cgi_escape', 'uri_escape'])(
  'a secret is known after the filter %s',
  (filter) => {
    const secret = `it's "a" <key> & [é]/*!`;
    const scope = { names: {}, limits: { valueBytes: 1000, nesting: 10 }, secret: () => secret };
    expect(new Redactor([secret]).text(renderText(`{{ secrets.KEY | ${filter} }}`, scope))).toBe('[redacted]');
  },
);

test.each([
  ['{"user": "app", "password": "hunter2-hunter2"}', 'app: hunter2-hunter2', 'app: [redacted]'],
  ['postgres://app:pass%40word@db/x', 'app: pass@word', 'app: [redacted]'],
  ['postgres://postgres:postgres@db/x', 'postgres is down', 'postgres is down'],
])('what a program takes out of %s is hidden too', (secret, text, masked) => {
  expect(new Redactor([secret]).text(text)).toBe(masked);
});

test('a secret in a host is known in lower case, and a word is not', () => {
  const redactor = new Redactor(['Tunnel7Kq2', 'Production']);
  expect(redactor.text('ENOTFOUND tunnel7kq2.example.com in production')).toBe(
    'ENOTFOUND [redacted].example.com in production',
  );
});
