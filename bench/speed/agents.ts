// What an agent stores, as its conversation grows.
import { statSync } from 'node:fs';
import { startSimulator } from '@reweave/simulator';
import { peek } from './database.ts';
import { exited, inProject, type Project } from './project.ts';
import type { Options, Report } from './report.ts';

/** So that 50 turns come to 100 kB. It is too small for a value to be stored only once, by its hash. */
const RESULT_BYTES = 2048;

const READ = `import { randomBytes } from 'node:crypto';
export const read = () => randomBytes(${RESULT_BYTES / 2}).toString('hex');`;

interface Sample {
  turns: number;
  transcriptBytes: number;
  storedBytes: number;
}

function databaseBytes(project: Project): number {
  peek(project, 'PRAGMA wal_checkpoint(TRUNCATE)');
  return statSync(project.path('.reweave/default/reweave.db')).size;
}

async function converse(project: Project, turns: number): Promise<Sample> {
  let transcriptBytes = 0;
  const simulator = await startSimulator({
    script({ turns: before, results }) {
      transcriptBytes = results.join('').length;
      return before + 1 < turns ? { calls: [{ name: 'read', arguments: { page: before } }] } : 'I have read it all.';
    },
  });
  try {
    project.settings({
      providers: { local: { type: 'openai-compatible', baseUrl: simulator.baseUrl('local'), simulated: true } },
    });
    project.write('workflows/read.mjs', READ);
    const input = { type: 'object', required: ['page'], properties: { page: { type: 'integer' } } };
    const agent = project.workflow('agent', {
      skills: { read: { description: 'Reads one page.', input, call: './read.mjs#read', idempotent: true } },
      nodes: {
        agent: { llm: { models: ['local/model'], prompt: 'Read the book.', tools: ['read'], maxTurns: turns } },
      },
    });
    // The empty tables are no part of what a run stores.
    await exited(project.exec('run', project.workflow('empty', { nodes: { nothing: { value: null } } })));
    const emptyBytes = databaseBytes(project);
    await exited(project.exec('run', agent));
    return { turns, transcriptBytes, storedBytes: databaseBytes(project) - emptyBytes };
  } finally {
    await simulator.close();
  }
}

export async function measureAgents({ quick }: Options): Promise<Report> {
  const turns = quick ? 5 : 50;
  const short = await inProject((project) => converse(project, turns));
  const long = await inProject((project) => converse(project, 10 * turns));
  const transcript = `${Math.round(short.transcriptBytes / 1000)} kB`;
  return {
    findings: [
      {
        name: `Stored for ${turns} turns with a transcript of ${transcript}`,
        value: short.storedBytes / 1000,
        unit: 'kB',
        atMost: 1000,
      },
      { name: 'Stored for ten times the turns', value: long.storedBytes / short.storedBytes, unit: '×', atMost: 13 },
    ],
    figures: { short, long },
  };
}
