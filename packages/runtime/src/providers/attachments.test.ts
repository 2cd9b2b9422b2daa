import { expect, test } from 'vitest';
import { simulatedModels } from './testing/simulated-models.ts';

const TYPES = ['openai', 'anthropic', 'google', 'deepseek', 'groq', 'openai-compatible'];
const PROVIDERS = Object.fromEntries(TYPES.map((type) => [type, { type }]));
const ALL = [...TYPES.map((type) => `${type}/m`), 'openai/gpt-5-codex'];

const CONTENTS = {
  image: { type: 'image/png', bytes: Buffer.from('89504e470d0a1a0afffe8081', 'hex') },
  pdf: { type: 'application/pdf', bytes: Buffer.from('%PDF-1.4 /Type /Pages /Type /Page /Type /Page') },
  large: { type: 'image/png', bytes: Buffer.alloc(4 * 2 ** 20) },
  zip: { type: 'application/zip', bytes: Buffer.from('PK') },
};
/** What a value says of its type and size is never believed. */
const claim = (name: string) => ({ $file: name, type: 'image/png', bytes: 1 });
const heldFiles = {
  async held({ $file }) {
    if (!CONTENTS[$file]) throw new Error('This run does not hold that file.');
    return { $file, type: CONTENTS[$file].type, bytes: CONTENTS[$file].bytes.length, name: $file };
  },
  read: async ({ $file }) => CONTENTS[$file].bytes,
};
const tools = [{ name: 'scan', input: {} }];
const giving = (output) => [
  { turn: { model: 'other/m', text: '', calls: [{ id: 'c', name: 'scan', arguments: {} }] }, results: [{ output }] },
];

test('an image reaches each type of provider byte for byte, and is recorded only as a value', async () => {
  const { ask, simulator } = await simulatedModels(PROVIDERS);
  for (const model of ALL) {
    const { attempts } = await ask([model], { files: [claim('image')], heldFiles });
    expect(simulator.calls.at(-1), model).toMatchObject({ files: [CONTENTS.image], prompt: 'Say it.' });
    expect(attempts[0].sent).toEqual({ files: [claim('image')] });
  }
});

test('a PDF goes to the first model that can take it, and its pages are reserved for', async () => {
  const { ask, simulator } = await simulatedModels(PROVIDERS);
  for (const model of ALL.filter((each) => !/deepseek|groq/.test(each))) {
    const { attempts } = await ask(['deepseek/m', 'groq/m', model], { files: [claim('pdf')], heldFiles });
    expect(attempts).toMatchObject([{ model, after: { model: 'groq/m' } }]);
    expect(attempts[0].size.inputTokens).toBeGreaterThan(6_000);
    expect(simulator.calls.at(-1).files).toEqual([CONTENTS.pdf]);
  }
});

test.each([
  ['groq/m', ['pdf'], 'The model groq/m cannot take the file "pdf" of the type application/pdf. It takes image/png'],
  ['google/m', ['zip'], 'of the type application/zip'],
  ['openai/o3-mini', ['image'], 'It takes only text.'],
  ['anthropic/m', ['large'], 'of 4 MiB. Its limit for image/png is 3840 KiB.'],
  ['groq/m', Array(6).fill('image'), 'so many files. Its limit is 5.'],
  ['openai/m', ['stranger'], 'does not hold'],
])('%s is not called with %j', async (model, names, message) => {
  const { ask, simulator } = await simulatedModels(PROVIDERS);
  const { failure, attempts } = await ask([model], { files: names.map(claim), heldFiles });
  expect(failure).toMatchObject({ kind: 'INVALID_REQUEST', message: expect.stringContaining(message) });
  expect([failure.countedAgainst, attempts, simulator.calls]).toEqual([undefined, [], []]);
});

test("an image in a tool's result is shown, and files that cannot be are only named", async () => {
  const { ask, simulator } = await simulatedModels(PROVIDERS);
  const transcript = giving({ pages: [claim('zip'), claim('image'), claim('stranger')] });
  for (const model of ALL) {
    await ask([model], { tools, transcript, heldFiles });
    expect(simulator.calls.at(-1), model).toMatchObject({
      files: [CONTENTS.image],
      results: [expect.stringContaining('zip')],
    });
  }
  expect(simulator.calls).toHaveLength(ALL.length);
});

test("a server that turns out to take no images is asked without a result's, from then on", async () => {
  const raw = {
    status: 500,
    body: { error: { message: 'image input is not supported - hint: you may need to provide the mmproj' } },
  };
  const { ask } = await simulatedModels(PROVIDERS, ({ files }) => (files.length > 0 ? { raw } : 'Blind.'));
  const request = { tools, transcript: giving(claim('image')), heldFiles };
  expect(await ask(['openai-compatible/m'], request)).toMatchObject({
    text: 'Blind.',
    attempts: [{ failure: { kind: 'INVALID_REQUEST' } }, {}],
  });
  expect((await ask(['openai-compatible/m'], request)).attempts).toHaveLength(1);
});
