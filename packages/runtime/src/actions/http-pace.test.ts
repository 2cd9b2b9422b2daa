import { expect, test } from 'vitest';
import { routeOf } from './http-pace.ts';

test.each([
  ['https://example.com/orders/{{ input.id }}', 'https://example.com/orders/7', 'example.com/orders'],
  ['{{ vars.base }}/v1/charges?key=k', 'https://me:pw@example.com:8443/v1/charges?key=k', 'example.com:8443/v1'],
  ['https://example.com/{{ input.name }}', 'https://example.com/ana', 'example.com'],
  ['https://example.com/item7', 'https://example.com/item7', 'example.com'],
])('the route of %s', (written, sent, route) => {
  expect(routeOf(new URL(sent), written)).toBe(`http:${route}`);
});
