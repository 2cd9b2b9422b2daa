import { expect, it, onTestFinished } from 'vitest';
import { startSimulator } from './index.ts';

async function started(options) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  async function ask(provider, content = 'Hello') {
    const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
    const response = await fetch(`${simulator.baseUrl(provider)}/chat/completions`, { method: 'POST', body });
    const reply = await response.json();
    return response.ok ? reply.choices[0].message.content : response.status;
  }
  return { simulator, ask };
}

it("answers by its script, counting each provider's calls", async () => {
  const { ask } = await started({ script: ({ provider, prompt, count }) => ({ json: [provider, prompt, count] }) });
  expect([await ask('a'), await ask('b c'), await ask('a')]).toEqual([
    '["a","Hello",1]',
    '["b c","Hello",1]',
    '["a","Hello",2]',
  ]);
});

it('fails the same calls for the same seed, at about the rate asked for', async () => {
  const outcomes = async (seed) => {
    const { ask } = await started({ seed, script: () => ({ fault: 'server-error', rate: 0.25 }) });
    const seen = [];
    while (seen.length < 60) seen.push(await ask('a'));
    return seen;
  };
  const first = await outcomes(1);
  expect(await outcomes(1)).toEqual(first);
  expect(await outcomes(2)).not.toEqual(first);
  expect(first.filter((outcome) => outcome === 500).length / 60).toBeCloseTo(0.25, 0.6);
});

it('overflows only above the given length, and can spoil an answer', async () => {
  const { ask } = await started({
    script: ({ provider }) =>
      provider === 'a' ? { fault: 'overflow', aboveLength: 5 } : { fault: 'malformed', json: { a: 12 } },
  });
  expect([await ask('a', '12345'), await ask('a', '123456'), await ask('b')]).toEqual(['OK', 400, '{"a"']);
});

it('breaks and mends one provider, whatever its script says', async () => {
  const { simulator, ask } = await started({ script: () => ({ fault: 'overflow', aboveLength: 99 }) });
  simulator.break('a', 'overload');
  expect([await ask('a'), await ask('b')]).toEqual([503, 'OK']);
  simulator.mend('a');
  expect(await ask('a')).toBe('OK');
  expect(simulator.calls.map(({ fault }) => fault)).toEqual(['overload', undefined, undefined]);
});
