import { createHash } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { createRuntime } from '../../apps/cli/src/library.ts';
import { project } from '../../packages/runtime/src/files/testing/project.ts';

/** A whole image of one pixel. */
export const PNG = Buffer.from(
  '89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000000c49444154789c63606060000000040001f61738550000000049454e44ae426082',
  'hex',
);

export const hashOf = (content) => createHash('sha256').update(content).digest('hex');

export const IMAGE = { $file: hashOf(PNG), type: 'image/png', bytes: PNG.length };

/** The library on a project with these files. A run's `error` is that of its first failed attempt. */
export async function open(files = {}, config = {}) {
  const folder = project({ 'reweave.yaml': { retry: { delay: '1ms' }, ...config }, ...files });
  const runtime = await createRuntime({ directory: folder.directory });
  onTestFinished(() => runtime.close());
  const run = async (workflow, options = {}) => {
    const view = await runtime.runs.wait(await runtime.runs.start(workflow, options));
    const failed = view.nodes.flatMap(({ attempts }) => attempts).find(({ failure }) => failure);
    return { ...view, error: failed?.failure.message };
  };
  return { ...folder, runtime, run };
}
