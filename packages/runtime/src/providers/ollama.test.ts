import { expect, it } from 'vitest';
import { ollamaUrl } from './ollama.ts';

it.each([
  [undefined, 'http://127.0.0.1:11434/v1'],
  ['0.0.0.0', 'http://127.0.0.1:11434/v1'],
  [':8080', 'http://127.0.0.1:8080/v1'],
  ['box.test:80', 'http://box.test/v1'],
  ['[::1]', 'http://[::1]:11434/v1'],
  [' https://box.test/ollama/ ', 'https://box.test/ollama/v1'],
  ['http://box.test:11434/v1', 'http://box.test:11434/v1'],
])('OLLAMA_HOST %j is %s', (host, url) => {
  expect(ollamaUrl({ OLLAMA_HOST: host })).toBe(url);
});
