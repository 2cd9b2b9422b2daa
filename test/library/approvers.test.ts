import { startSimulator } from '@reweave/simulator';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { scratchProject } from '../support/index.ts';

const skills = { refund: { call: './steps.mjs#pay', approve: { by: { groups: 'finance' } } } };

async function paused(node: object, settings = {}) {
  const project = scratchProject({ 'steps.mjs': "export const pay = () => 'paid';" });
  const runtime = await createRuntime({ directory: project.directory, config: settings });
  onTestFinished(runtime.close);
  const id = await runtime.runs.start({ name: 'shop', skills, nodes: { node } }, { by: 'eve' });
  const [escalation] = (await runtime.runs.wait(id)).escalations;
  const approve = (by: string, ...groups: string[]) =>
    runtime.escalations.resolve(escalation.id, { action: 'APPROVE', by, groups });
  return { project, runtime, id, escalation, approve, output: async () => (await runtime.runs.wait(id)).output.node };
}

test("a node's approvers and its skill's both hold, in the library and on the command line", async () => {
  const { project, escalation, approve, output } = await paused({
    skill: 'refund',
    approve: { by: { notStarter: true } },
  });
  await expect(approve('fay')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(approve('Eve', 'finance')).rejects.toThrow('started this run');
  const { code, stderr } = await project.exec('decide', escalation.id, 'approve');
  expect([code, stderr]).toEqual([2, expect.stringContaining('Only a member of `finance` may decide')]);
  await approve('fay', 'finance');
  expect(await output()).toBe('paid');
});

test("an agent's call of a tool waits for that skill's approvers", async () => {
  const simulator = await startSimulator({
    script: ({ turns, results }) =>
      turns === 0 ? { calls: [{ name: 'refund', arguments: {} }] } : `It is ${results[0]}`,
  });
  onTestFinished(simulator.close);
  const providers = { north: { type: 'openai-compatible', baseUrl: simulator.baseUrl('north') } };
  const llm = { prompt: 'Refund it.', models: ['north/m'], tools: ['refund'] };
  const { approve, output } = await paused({ llm }, { providers });
  await expect(approve('fay')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await approve('fay', 'finance');
  expect(await output()).toBe('It is paid');
});

test("nobody but an agent's approvers supplies its answer, through a turn that has failed", async () => {
  const simulator = await startSimulator({ script: () => ({ fault: 'auth' }) });
  onTestFinished(simulator.close);
  const providers = { north: { type: 'openai-compatible', baseUrl: simulator.baseUrl('north') } };
  const llm = { prompt: 'Refund it.', models: ['north/m'], tools: ['refund'] };
  const { runtime, id, approve, output } = await paused({ llm, approve: { by: ['fay'] } }, { providers });
  await approve('fay');
  const failed = (await runtime.runs.wait(id)).escalations.at(-1);
  expect(failed).toMatchObject({ nodeId: 'node[1]', status: 'OPEN' });
  const answer = (by: string) => runtime.escalations.resolve(failed.id, { action: 'PROVIDE_OUTPUT', output: by, by });
  await expect(answer('gil')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await answer('fay');
  expect(await output()).toBe('fay');
});
