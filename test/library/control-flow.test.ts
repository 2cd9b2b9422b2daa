import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { listen } from '../../packages/runtime/src/actions/testing/bench.ts';
import { project } from '../../packages/runtime/src/files/testing/project.ts';

async function open(files) {
  const runtime = await createRuntime({ directory: project(files).directory });
  onTestFinished(() => runtime.close());
  const run = async (nodes, input) => runtime.runs.wait(await runtime.runs.start({ nodes }, { input }));
  return { ...runtime, run };
}

test('branches, items, rounds, inner graphs and other files combine', async () => {
  const { run } = await open({
    'workflows/steps.mjs': 'export const label = ({ input, item, index }) => [input.word, item, index].join(" ");',
    'workflows/labels.yaml': `vars: { end: "!" }
output: "{{ needs.all | join: ', ' }}{{ vars.end }}"
nodes: { all: { each: [a, "{{ input.word }}"], call: ./steps.mjs#label } }`,
  });
  const nodes = {
    base: { value: 10 },
    off: { if: 'input.steps | size > 5', value: { a: 1 } },
    spare: { if: false, value: 1, default: { a: 2 } },
    grow: {
      needs: 'base',
      each: '{{ input.steps }}',
      repeat: { until: 'output >= needs.base', max: 9, collect: true },
      nodes: {
        sum: { value: '{{ previous | default: 0 | plus: item }}' },
        bonus: { needs: 'sum', if: '(round == 2 and index == 0) or needs.sum > needs.base', value: 1, default: 0 },
      },
      output: '{{ needs.sum | plus: needs.bonus }}',
    },
    labels: { workflow: 'labels', with: { word: 'w' } },
    end: {
      needs: ['spare', 'labels'],
      needsAny: ['off', 'grow'],
      value: [
        '{{ needs.off.a }}',
        '{{ needs.spare.a }}',
        '{{ needs.spare.b }}',
        '{{ needs.grow }}',
        '{{ needs.labels }}',
      ],
    },
  };
  const { output, mutations } = await run(nodes, { steps: [3, 10] });
  expect(output).toEqual({ end: [null, 2, null, [[3, 7, 10], [10]], 'w a 0, w w 1!'] });
  expect(mutations).toEqual([]);
});

test('a condition with no answer asks a person, who is told the item and the round', async () => {
  const { run } = await open();
  const inner = { gate: { if: 'round == 1 or item > 1', value: 1 } };
  const { status, escalations } = await run({
    all: { each: [2, 'x'], repeat: { until: 'round == 2', max: 2 }, nodes: inner },
  });
  expect(status).toBe('PAUSED');
  expect(escalations).toMatchObject([{ nodeId: 'all[1][2]/gate', summary: expect.stringContaining('"x" > 1') }]);
});

test('an accepted status is an answer, and any other is tried as often as the node says', async () => {
  const { url, requests } = await listen((response, request) =>
    response
      .writeHead(Number(request.url.slice(1)), { location: '/200', 'x-next-token': 'p2', 'set-cookie': 'id=1' })
      .end('{"a":1}'),
  );
  const { run } = await open({ 'reweave.yaml': { retry: { delay: '1ms' } } });
  const get = (each) => ({
    get: { each, http: { url: `${url}/{{ item }}`, accept: [404, 302] }, retry: { tries: 2 } },
  });
  const { output } = await run(get([200, 404, 302]));
  expect(output.get).toMatchObject([200, 404, 302].map((status) => ({ status, body: { a: 1 } })));
  expect(output.get[0].headers['x-next-token']).toBe('p2');
  expect(output.get[0].headers).not.toHaveProperty('set-cookie');
  expect((await run(get([500]))).status).toBe('PAUSED');
  expect(requests.filter((request) => request.url === '/500')).toHaveLength(2);
});

test('a function is known to have read its index only if it looked', async () => {
  const { privateContext } = await import('../../packages/runtime/src/actions/threads/private-context.js');
  const reads = {};
  const context = privateContext({ item: 'a', index: 0 }, undefined, reads);
  expect([context.item, { ...reads }]).toEqual(['a', {}]);
  expect([context.index, reads]).toEqual([0, { index: true }]);
});
