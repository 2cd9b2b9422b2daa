import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { loadSettings } from './index.ts';

const settingsOf = (yaml, env) => project({ 'reweave.yaml': yaml }, env).settings();

describe('settings', () => {
  test.each([{}, { 'reweave.yaml': '' }, { 'reweave.yaml': '# nothing\nproviders:\n' }, { '.env/bin/python': '' }])(
    'have defaults with %j',
    async (files) => {
      const { directory, settings } = project(files);
      expect(await settings()).toMatchObject({
        directory,
        dataDirectory: path.join(directory, '.reweave'),
        breaker: { threshold: 5, cooldownMs: 30_000 },
        retry: { delayMs: 1000, maxDelayMs: 30_000, maxWaitMs: 600_000 },
        leaseMs: 10_000,
        limits: { nodes: 50_000, workflowBytes: 16_777_216, valueBytes: 8_388_608, nesting: 100, pageSize: 200 },
      });
    },
  );

  test('are read as people type them', async () => {
    const { directory, settings } = project(
      {
        'reweave.yaml': `\uFEFFproviders:
  local: { type: OpenAI Compatible, baseUrl: "http://127.0.0.1:9/v1/", stream: no, timeout: 30 s, hedge: off }
models: { local/q: { family: 3.10, usdPerMillion: { input: 0, output: "0.5" } } }
fallback: local/q
synchronous: FULL
notify: { url: "{{ secrets.HOOK }}", format: Slack, audience: skill acquisition }
limits: { valueBytes: 1 MiB, nodes: 10_000 }
database: postgresql://me:{{ secrets.PASSWORD }}@db/main
temporal: { address: "127.0.0.1:7233", tls: { caFile: ca.pem } }
`.replaceAll('\n', '\r\n'),
      },
      { PASSWORD: 'p@ss/word' },
    );
    const read = await settings();
    expect(read.providers.get('local')).toEqual({
      ...{ name: 'local', type: 'openai-compatible', baseUrl: 'http://127.0.0.1:9/v1', stream: false },
      ...{ timeoutMs: 30_000, hedgeMs: false, concurrency: 16, simulated: false },
    });
    expect(read.models.get('local/q')).toEqual({ family: '3.10', usdPerMillion: { input: 0, output: 0.5 } });
    expect(read).toMatchObject({
      fallback: ['local/q'],
      synchronous: 'full',
      notify: [{ url: '{{ secrets.HOOK }}', format: 'slack', audience: ['SKILL_ACQUISITION'] }],
      limits: { valueBytes: 1_048_576, nodes: 10_000, nesting: 100 },
      database: 'postgresql://me:p%40ss%2Fword@db/main',
      temporal: { namespace: 'default', taskQueue: 'reweave', tls: { caFile: path.join(directory, 'ca.pem') } },
    });
  });

  test('take .env under the environment', async () => {
    const dotEnv =
      '\uFEFFFIRST=1\r\n# note\r\nexport QUOTED="a b"\r\n  \r\nSPACED = x \r\n  # note\r\n\texport LATE=2\r\nBOTH=file\r\n#OFF=1';
    const { env } = await project({ '.env': dotEnv }, { BOTH: 'process' }).settings();
    expect(env).toEqual({ PATH: process.env.PATH, LATE: '2', FIRST: '1', QUOTED: 'a b', SPACED: 'x', BOTH: 'process' });
  });

  test('take quoted values of .env whole', async () => {
    const dotEnv = 'A="pa#ss" # note\nB=\'x\ny\'\nC="a\\n\\"b\\""\nD=a=b # note\nE=\nPASSED_ON';
    expect((await project({ '.env': dotEnv }).settings()).dotEnv).toEqual({
      A: 'pa#ss',
      B: 'x\ny',
      C: 'a\n"b"',
      D: 'a=b',
      E: '',
    });
  });

  test.each([
    ['A=pa#ss1234', 'would be cut at its #'],
    ['A=pa #ss1234', 'would be cut at its #'],
    ['A="pa"ss1234', 'must end with the same one'],
    ['A=“pass1234”', 'curly quotes'],
    ['A: pass1234', 'Expected NAME=value'],
  ])('refuse %s in .env, without quoting it', async (line, cause) => {
    const message = await refusal(project({ '.env': `# note\n${line}\n` }).settings());
    expect(message).toMatch(new RegExp(`^.env:2: .*${cause}`));
    expect(message).not.toContain('1234');
  });

  test('find the project by its settings file, and take an object too', async () => {
    const { directory, at } = project({ 'other/own.yaml': 'lease: 2s', 'other/.env': 'A=1' });
    expect(await loadSettings({ directory, config: 'other/own.yaml', data: 'kept', env: {} })).toMatchObject({
      ...{ directory: at('other'), dataDirectory: at('kept'), leaseMs: 2000, env: { A: '1' } },
    });
    expect((await loadSettings({ directory, config: { lease: '3s' } })).leaseMs).toBe(3000);
    expect(await refusal(loadSettings({ directory, config: 'gone.yaml' }))).toBe('gone.yaml: there is no such file.');
  });

  test("send a vendor's key only to the vendor, or to the provider of its name", async () => {
    const yaml =
      'providers:\n  openai: { baseUrl: "http://127.0.0.1:9" }\n  other: { type: openai, baseUrl: "http://127.0.0.1:9" }';
    const { providers } = await settingsOf(yaml, { OPENAI_API_KEY: 'k', GEMINI_API_KEY: 'k' });
    const variables = ['openai', 'other', 'google', 'groq'].map((name) => providers.get(name).apiKeyEnv);
    expect(variables).toEqual(['OPENAI_API_KEY', undefined, 'GEMINI_API_KEY', 'GROQ_API_KEY']);
  });

  test.each([
    ['\nfalback: [a/b]', /^reweave.yaml:2: falback: Unknown field "falback". Did you mean "fallback"\?$/],
    ['fallback: [antropic/x]', /Unknown provider "antropic". Did you mean "anthropic"/],
    ['fallback: [gpt-5]', /as provider\/model/],
    ['models: { qwen: {} }', /models.qwen: Write a model as provider\/model/],
    ['providers: { a: { type: opnai } }', /Did you mean "openai"/],
    ['providers: { a: {} }', /needs a baseUrl/],
    ['providers: { a: { baseUrl: "localhost:11434" } }', /starts with http/],
    ['lease: 10', /"10" is not a duration/],
    ['lease: 0s', /longer than 0/],
    ['breaker: { threshold: 1.5 }', /whole number of 1 or more/],
    ['temporal: { address: a }', /Set database as well/],
    ['temporal: { address: a, tls: { cafile: x } }', /temporal.tls.cafile: .* Did you mean "caFile"/],
    ['database: mysql://a', /starts with postgresql/],
    ['database: "{{ secrets.DB }}"', /The secret DB is not set/],
    ['signingKeyEnv: SIGN', /SIGN is not set/],
    ['- a', /Expected a mapping/],
  ])('refuse %j', async (yaml, message) => {
    expect(await refusal(settingsOf(yaml))).toMatch(message);
  });

  test.each([
    'apiKey: sk-Abc123Abc123',
    'apiKeyEnv: sk-Abc123Abc123',
    'apiKeyEnv: gsk_Abc123Abc123Abc123Abc123Abc123',
    'baseUrl: "https://me:Abc123@example.com"',
  ])('refuse a written key without repeating it: %s', async (entry) => {
    const message = await refusal(settingsOf(`providers:\n  openai: { ${entry} }`));
    expect(message).toMatch(/^reweave.yaml:2: .*(\.env|never written)/);
    expect(message).not.toContain('Abc123');
  });

  test('name the encoding of a .env that is not UTF-8', async () => {
    const { settings } = project({ '.env': Buffer.from('\uFEFFA=1', 'utf16le') });
    expect(await refusal(settings())).toMatch(/^\.env: the file is not UTF-8/);
  });
});
