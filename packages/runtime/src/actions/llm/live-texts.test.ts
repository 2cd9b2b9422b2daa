import { expect, test } from 'vitest';
import { simulatedModels } from '../../providers/testing/simulated-models.ts';
import { Redactor } from '../../values/redactor.ts';
import { LiveText, LiveTexts } from './live-texts.ts';

const TYPES = ['openai', 'anthropic', 'google', 'deepseek', 'groq', 'openai-compatible'];
const chunk = (content: string): string => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\r\n\r\n`;

test("each type of provider shows its answer's text, without reasoning or arguments", async () => {
  const reply = { reasoning: 'Hm.', text: 'Let me\nlook, é.', calls: [{ name: 'find', arguments: { text: 'no' } }] };
  const { ask } = await simulatedModels(Object.fromEntries(TYPES.map((type) => [type, { type }])), () => reply);
  const texts = new LiveTexts();
  const seen = new Map();
  texts.follow('run', (text) => seen.set(text.place.model, text.read()));
  texts.follow('other', () => expect.unreachable());
  const models = [...TYPES.map((type) => `${type}/m`), 'openai/gpt-5-codex'];
  for (const model of models) {
    const watch = (attempt) => texts.open({ runId: 'run', nodeId: 'a', attempt, model }, new Redactor([]));
    await ask([model], { tools: [{ name: 'find', input: {} }], watch });
  }
  expect([...seen]).toEqual(models.map((model) => [model, reply.text]));
  texts.follow('run', () => expect.unreachable('A call that has ended is forgotten.'));
});

test('no part of a secret shows, wherever the pieces and the bytes are cut', () => {
  const redactor = new Redactor(['sk-abab-12', 'sk-abab-12-long', '12-lo-other']);
  const said = 'A sk-sk-abab-12, sk-abab-12-long, sk-abab-12-lo-other and sk-abc.';
  for (let size = 1; size <= 20; size += 1) {
    const text = new LiveText({}, redactor);
    const pieces = (whole) => whole.match(new RegExp(`.{1,${size}}`, 'gs'));
    for (const piece of pieces(pieces(said).map(chunk).join(''))) {
      text.add(piece);
      expect(redactor.text(said).startsWith(text.read()), text.read()).toBe(true);
    }
    expect(text.read()).toBe(redactor.text(said));
  }
});
