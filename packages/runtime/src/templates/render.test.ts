import { ReweaveError, stringifyJson } from '@reweave/engine';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { renderJson, renderText } from './render.ts';
import { renderUrl } from './render-url.ts';

const scope = (input) => ({
  names: { input },
  now: Date.parse('2027-03-14T08:30:00.250Z'),
  limits: { valueBytes: 10_000, nesting: 100 },
  secret: (name) => `<${name}>`,
});
const data = scope({
  list: [1, { a: 2 }],
  pages: [[1], [], [2, [3]]],
  n: 3,
  none: null,
  no: false,
  id: 1234567890123456789n,
  big: '1,200.50',
  text: '{{ secrets.KEY }}',
});

describe('a template', () => {
  test.each([
    ['{{ input.list }}', [1, { a: 2 }]],
    ['{{ input.n | plus: 1 }}', 4],
    ['{{ input.pages | flatten }}', [1, 2, [3]]],
    ['{{ input.none }}', null],
    ['{{ input.gone | default: 5 }}', 5],
    ['{{ input.no | default: true }}', false],
    ['{{ "" | default: "a" }}', ''],
    ['{{ input.none | default: 5 }}', 5],
    ['{{ input.size | default: "M" }}{{ input.list.size }}{{ input.list[1] | size }}', 'M21'],
    ['{{ input.list | slice: 1 | map: "size" | json }}', '[null]'],
    ['{{ 19.99 | times: 100 }}', 1999],
    ['{{ " 0.1" | plus: 0.2 }}', 0.3],
    ['{{ 1 | divided_by: 3 }}', 1 / 3],
    ['{{ -7 | divided_by: 2, true }} {{ -7 | modulo: 3 }} {{ -7.5 | abs | at_most: 9 | at_least: 8 }}', '-4 2 8'],
    ['{{ 1.005 | round: 2 }} {{ -2.5 | round }} {{ -2.5 | ceil }} {{ -2.5 | floor }}', '1.01 -3 -2 -3'],
    ['{{ input.list | slice: 1 | sum: "a" }} {{ "0.1,0.2" | split: "," | sum }}', '2 0.3'],
    [
      '{{ input.id | json }} {{ input.id | plus: 1 }} {{ input.id | modulo: 10 }}',
      '1234567890123456789 1234567890123456790 9',
    ],
    ['{% if input.id == 1234567890123456789 and input.id > 1234567890123456788 %}a{% endif %}', 'a'],
    ['{% if input.id == 1234567890123456788 or input.id != "1234567890123456789" %}a{% endif %}', ''],
    ['{% if input.gone < 5 %}a{% elsif "10" > 9 and "b" > "a" %}b{% endif %}', 'b'],
    ['{{ "now" | date: "%F %T.%L %z %s" }}', '2027-03-14 08:30:00.250 +0000 1805013000'],
    ['{{ "today" | date: "%a %-d%q %^b %l %P %:z", "America/Chicago" }}', 'Sun 14th MAR  3 am -05:00'],
    ['{{ "2027-03-01" | date: "%d.%m.%Y %z", "America/Chicago" }}', '01.03.2027 -0600'],
    ['{{ "2027-03-01T00:30:00+01:00" | date_to_xmlschema }}', '2027-02-28T23:30:00+00:00'],
    ['{{ "March 1, 2027" | date }}', 'Monday, March 1, 2027 at 12:00 am +0000'],
    ['{{ "Fri, 01 Jan 2027 10:00:00 GMT" | date: "%G-%V %j %U %H", -60 }}', '2026-53 001 00 11'],
    ['{{ input.none | date: "%F" | default: "never" }}', 'never'],
    ['{{ input.list | json }}', '[1,{"a":2}]'],
    ['= {{ input.list }}{{ input.none }}', '= [1,{"a":2}]'],
    ['{{ input.n }}{{ input.n }}', '33'],
    ['{{ input.list | join: "; " }}', '1; {"a":2}'],
    ['{{ "a" | append: input.list[1] | upcase }}', 'A{"A":2}'],
    ['{% capture c %}{{ input.list }}{% endcapture %}{{ c }}', '[1,{"a":2}]'],
    ['{% liquid\n echo input.list %}', '[1,{"a":2}]'],
    ['{% if input.gone %}a{% else %}b{% endif %}', 'b'],
    ['{% for item in input.list %}{{ forloop.index }}={{ item }} {% endfor %}', '1=1 2={"a":2} '],
    ['{% raw %}{{ a }}{% endraw %}', '{{ a }}'],
    ['{{ input.text }} {{ secrets.OTHER }}', '{{ secrets.KEY }} <OTHER>'],
  ])('%j gives %j', (template, value) => {
    expect(renderJson(template, data)).toEqual(value);
  });

  test.each([
    ['{{ input.lst }}', /there is no input.lst. Did you mean "list"/],
    ['{{ input.size }}', /there is no input.size/],
    ['{{ input.big | times: 2 }}', /"1,200.50" is not a number/],
    ['{{ 1 | plus: input.none }}', /null is not a number/],
    ['{{ input.list | sum }}', /is not a number/],
    ['{{ input.list | flatten }}', /flatten takes a list of lists/],
    ['{% if input.big > 100 %}{% endif %}', /is not a number/],
    ['{{ 1 | divided_by: 0 }}', /divides by zero/],
    ['{{ input.id | divided_by: 2 }}', /too long to keep its fraction/],
    ['{{ "01/02/2027" | date: "%F" }}', /is not a date/],
    ['{{ "2027-02-30" | date: "%F" }}', /is not a date/],
    ['{{ 1805013000250 | date: "%F" }}', /is not a date/],
    ['{{ input.constructor }}', /there is no input.constructor/],
    ['{% render "package.json" %}', /Unknown tag/],
    ['{% for i in (1..1000000000) %}{% endfor %}', /memory alloc limit/],
    ['{% for i in (1..9000) %}{{ input.list }}{% endfor %}', /limits.valueBytes/],
    ['{% assign s = "ab" %}{% for i in (1..40) %}{% assign s = s | append: s %}{% endfor %}', /memory alloc limit/],
    ['{% assign s = "ab" %}{% for i in (1..40) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}', /limit/],
  ])('%j is refused', (template, message) => {
    expect(() => renderText(template, data)).toThrow(message);
  });

  test('draws the same sample at the same time', () => {
    const [first, second] = [0, 1].map(() => renderJson('{{ (1..50) | sample: 5 }}', data));
    expect([new Set(first).size, first]).toEqual([5, second]);
  });

  test('draws another sample for each item that starts at that time', () => {
    const drawOf = (index) => renderText('{{ (1..50) | sample: 5 }}', { ...data, names: { nodeId: `a[${index}]` } });
    expect(new Set([0, 1, 2].map(drawOf)).size).toBe(3);
  });

  test('passes any value through unchanged', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        expect(renderJson({ a: ['{{ input }}'] }, scope(value))).toEqual({ a: [value] });
      }),
      { seed: 3 },
    );
  });

  test('that is malformed renders, or is refused', () => {
    const tokens =
      '{{ }} {% %} input .list [0] | : , " if for in endif endfor else (1..3) assign = first default raw secrets -'.split(
        ' ',
      );
    fc.assert(
      fc.property(
        fc.constantFrom('{{ ', '{% '),
        fc.array(fc.constantFrom(...tokens, ' ', ' ')),
        fc.constantFrom(' }}', ' %}'),
        (open, inside, close) => {
          try {
            stringifyJson(renderJson(open + inside.join('') + close, data));
          } catch (error) {
            expect(error).toBeInstanceOf(ReweaveError);
          }
        },
      ),
      { seed: 4, numRuns: 2000 },
    );
  });
});

describe('a URL', () => {
  test('keeps any value within its segment and its parameter', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: 'grapheme', minLength: 1 }).filter((text) => !/^\.\.?$/.test(text)),
        (text) => {
          const url = new URL(renderUrl('http://a/b/{{ input }}/c?q={% echo input %}', scope(text)));
          expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'b', text, 'c']);
          expect([...url.searchParams]).toEqual([['q', text]]);
        },
      ),
      { seed: 5, examples: [['../a?b=c&d#e'], ['%2e%2e']] },
    );
  });

  test('takes the expression that starts it as written, and escapes nothing twice', () => {
    const given = scope({ base: 'http://a/v1', q: 'x&y' });
    expect(renderUrl('{{ input.base }}/{{ input.q }}?q={{ input.q | url_encode }}', given)).toBe(
      'http://a/v1/x%26y?q=x%26y',
    );
  });

  test.each([
    ['http://a/b/{{ input }}/c', '..'],
    ['http://a/b/{{ input }}', '.'],
    ['http://a/b/{{ input }}{{ input }}?c', '.'],
  ])('%s refuses %s', (template, value) => {
    expect(() => renderUrl(template, scope(value))).toThrow(/as a segment/);
  });

  test('may have null in its query, but not in its path', () => {
    expect(renderUrl('http://a/b?c={{ input }}', scope(null))).toBe('http://a/b?c=');
    expect(() => renderUrl('http://a/b/{{ input }}?c', scope(null))).toThrow(/null in its path/);
    expect(() => renderUrl('http://a/b/{{ input }}?c', scope(''))).toThrow(/empty segment/);
  });

  test.each(['url_encode', 'cgi_escape'])('gets no empty segment through %s', (filter) => {
    for (const value of [null, ''])
      expect(() => renderUrl(`http://a/b/{{ input | ${filter} }}`, scope(value))).toThrow(/empty segment/);
    const elsewhere = `http://a/{{ input | ${filter} | append: "b" }}/ {%- if true %} {%- endif %}?c={{ input | ${filter} }}`;
    expect([renderUrl(elsewhere, scope('')), renderJson(`{{ input | ${filter} }}`, scope(''))]).toEqual([
      'http://a/b/?c=',
      '',
    ]);
  });

  test('is http or https', () => {
    expect(() => renderUrl('{{ input }}', scope('data:text/plain,a'))).toThrow(/starts with http/);
  });
});
