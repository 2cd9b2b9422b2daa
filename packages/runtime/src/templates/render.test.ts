import { ReweaveError } from '@reweave/engine';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { renderJson, renderText } from './render.ts';
import { renderUrl } from './render-url.ts';

const scope = (input) => ({
  names: { input },
  limits: { valueBytes: 10_000, nesting: 100 },
  secret: (name) => `<${name}>`,
});
const data = scope({ list: [1, { a: 2 }], n: 3, none: null, text: '{{ secrets.KEY }}' });

describe('a template', () => {
  test.each([
    ['{{ input.list }}', [1, { a: 2 }]],
    ['{{ input.n | plus: 1 }}', 4],
    ['{{ input.none }}', null],
    ['{{ input.gone | default: 5 }}', 5],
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
    ['{{ input.constructor }}', /there is no input.constructor/],
    ['{% render "package.json" %}', /Unknown tag/],
    ['{% for i in (1..1000000000) %}{% endfor %}', /memory alloc limit/],
    ['{% for i in (1..9000) %}{{ input.list }}{% endfor %}', /limits.valueBytes/],
    ['{% assign s = "ab" %}{% for i in (1..40) %}{% assign s = s | append: s %}{% endfor %}', /memory alloc limit/],
    ['{% assign s = "ab" %}{% for i in (1..40) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}', /limit/],
  ])('%j is refused', (template, message) => {
    expect(() => renderText(template, data)).toThrow(message);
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
            JSON.stringify(renderJson(open + inside.join('') + close, data));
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
  });

  test('is http or https', () => {
    expect(() => renderUrl('{{ input }}', scope('data:text/plain,a'))).toThrow(/starts with http/);
  });
});
