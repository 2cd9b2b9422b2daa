import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadSettings } from '../../settings/index.ts';
import { scratchDirectory } from '../../store/testing/scratch-store.ts';
import { isUnknown, modelFacts, retirementOf } from './catalogue.ts';
import { VENDORS } from './vendors.ts';

const ROOT = join(import.meta.dirname, '../../../../..');
const settingsWith = (config = {}) => loadSettings({ directory: scratchDirectory(), config, env: {} });

/** An SDK lists its vendor's models only in its types. */
function namesInSdk(vendor: string): string[] {
  const types = createRequire(import.meta.url)
    .resolve(`@ai-sdk/${vendor}`)
    .replace(/\.js$/, '.d.ts');
  const lists = readFileSync(types, 'utf8').match(/^type \w+(Messages|Chat|Responses|GenerativeAI)ModelId = .*/gm);
  return [...lists.join().matchAll(/'([^']+)'/g)].map(([, name]) => name);
}

describe.each(Object.entries(VENDORS))('%s', (vendor, { usual, small }) => {
  it('has defaults that its SDK lists, that have a price and that are not retired', async () => {
    const settings = await settingsWith();
    for (const name of [usual, small]) {
      expect(namesInSdk(vendor)).toContain(name);
      expect((await modelFacts(`${vendor}/${name}`, settings)).usdPerMillion.output).toBeGreaterThan(0);
      expect(retirementOf(`${vendor}/${name}`, settings)).toBeUndefined();
    }
  });

  it('has no model in its SDK that is taken for a misspelling', async () => {
    const settings = await settingsWith();
    const facts = await Promise.all(
      [...new Set(namesInSdk(vendor))].map((name) => modelFacts(`${vendor}/${name}`, settings)),
    );
    expect(
      facts
        .filter((model) => isUnknown(model, settings))
        .map(({ id }) => id)
        .join(' '),
    ).toBe('');
  });
});

it('knows a retired model at its vendor, and nowhere else', async () => {
  const settings = await settingsWith({ providers: { azure: { type: 'openai', baseUrl: 'https://azure.test/v1' } } });
  const retired = [
    'anthropic/claude-sonnet-4-5-20250929',
    'openai/gpt-5',
    'google/gemini-2.5-pro',
    'deepseek/deepseek-chat',
  ];
  const served = ['anthropic/claude-sonnet-4-6', 'openai/gpt-5.5', 'openai/gpt-4o', 'openai/gpt-4.1', 'azure/gpt-5'];
  expect([...retired, ...served].filter((id) => retirementOf(id, settings))).toEqual(retired);
  expect(retirementOf('openai/gpt-5-mini', settings)).toContain(`openai/${VENDORS.openai.small}`);
});

it('the docs and the examples name no retired model', async () => {
  const settings = await settingsWith();
  const files = ['docs', 'examples'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const named = new RegExp(`\\b(${Object.keys(VENDORS).join('|')})/[\\w./-]*\\w`, 'g');
  const retiredIn = (file) =>
    (readFileSync(join(ROOT, file), 'utf8').match(named) ?? []).filter((id) => retirementOf(id, settings));
  const pages = ['README.md', ...files.filter((name) => /\.(md|yaml)$/.test(name))];
  expect(pages.flatMap((file) => retiredIn(file).map((id) => `${file}: ${id}`))).toEqual([]);
});
