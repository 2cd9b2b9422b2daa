import { expect, test } from 'vitest';
import { Redactor } from '../values/redactor.ts';
import { routeOf } from './http-route.ts';

const SECRETS = {
  ONE: 'the-first-key',
  TWO: 'the-second-key',
  SHOP: 'HiddenShop',
  HOOK: 'https://example.com/hook/T1',
};
const redactor = new Redactor(
  Object.entries(SECRETS).map(([name, value]) => ({ name, value, shortestLine: 4, keptFromModels: true })),
);

test.each([
  ['https://example.com/orders/{{ input.id }}', 'https://example.com/orders/7', 'example.com/orders'],
  ['{{ vars.base }}/v1/charges?a=b', 'https://Example.com:8443/v1/charges?a=b', 'example.com:8443/v1/charges'],
  ['{{ vars.base }}/search', 'https://example.com/api/v2/search', 'example.com/api/v2/search'],
  ['https://example.com/api/chat.post', 'https://example.com/api/chat.post', 'example.com/api/chat.post'],
  ['https://example.com/v1/{{ input.name }}', 'https://example.com/v1/ana', 'example.com/v1'],
  ['https://example.com/{{ input.name }}', 'https://example.com/example.com', 'example.com'],
  ['https://example.com/{{ input.id }}/orders', 'https://example.com/7/orders', 'example.com'],
  ['https://example.com/item7', 'https://example.com/item7', 'example.com'],
  ['https://example.com/?key={{ secrets.ONE }}', `https://example.com/?key=${SECRETS.ONE}`, 'example.com (ONE)'],
  ['https://{{ secrets.SHOP }}.example.com', `https://${SECRETS.SHOP}.example.com`, '[redacted].example.com (SHOP)'],
  ['{{ secrets.HOOK }}', SECRETS.HOOK, '[redacted] (HOOK)'],
  ['{{ secrets.HOOK }}?order={{ input.id }}', `${SECRETS.HOOK}?order=7`, '[redacted] (HOOK)'],
])('the route of %s', (written, sent, route) => {
  expect(routeOf(sent, written, {}, redactor)).toBe(`http:${route}`);
});

test('each key has a route of its own, and other headers make none', () => {
  const url = 'https://example.com';
  const route = (headers) => routeOf(url, url, headers, redactor).replace('http:example.com', '');
  expect(route({ Authorization: `Bearer ${SECRETS.ONE}` })).toBe(' (ONE)');
  expect(route({ Authorization: `Basic ${btoa(`me:${SECRETS.TWO}`)}` })).toBe(' (TWO)');
  expect(route({ 'X-Api-Key': 'from the input' })).toMatch(/^ \(key \w{4}\)$/);
  expect(route({ 'X-Api-Key': 'from the input' })).not.toBe(route({ 'X-Api-Key': 'from another' }));
  expect(route({ 'Idempotency-Key': 'a', 'X-Page-Token': 'b' })).toBe('');
});
