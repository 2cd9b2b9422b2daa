// The repairs that helped each node in the latest runs, for as far as the node is still written as it was then.

import {
  type Action,
  definitionIdOf,
  type Instance,
  type Mutation,
  type NodeSpec,
  parseJson,
  versionOf,
  type Workflow,
} from '@reweave/engine';
import type { Sql } from '../store/database.ts';
import * as stored from '../store/repairs.ts';
import { storedWorkflow } from '../store/runs.ts';
import { writtenNodeOf } from '../workflows/written-node.ts';

const RUNS_READ = 20;
/** Of runs with very many items, fewer are read. */
const NODES_READ = 50_000;
const FEWEST_RUNS_READ = 3;

/** One repair that helped, which stands for `count` alike in its run. */
export interface Sample {
  runId: string;
  count: number;
  mutations: [Mutation, ...Mutation[]];
  /** The instance that it repaired, as it ended. */
  instance: Instance;
  /** What comes before the path of a node within its own file, in the ids of that run. */
  prefix: string;
}

export interface Evidence {
  /** The workflow whose file the node is written in, and its path there. */
  workflow: string;
  nodeId: string;
  written: NodeSpec;
  /** How many of its instances ran, by run. */
  instances: Map<string, number>;
  samples: Sample[];
}

function homeOf(workflow: Workflow, definitionId: string): { name: string; prefix: string } {
  const names = definitionId.split('/');
  for (let depth = names.length - 1; depth > 0; depth -= 1) {
    const outer = names.slice(0, depth).join('/');
    const action: Action | undefined = writtenNodeOf(workflow, outer)?.method.action;
    if (action?.type === 'workflow') return { name: action.name, prefix: `${outer}/` };
  }
  return { name: workflow.name, prefix: '' };
}

async function runsToRead(sql: Sql, name: string): Promise<string[]> {
  let nodes = 0;
  const runs = await stored.latestRuns(sql, name, RUNS_READ);
  return runs.flatMap(({ id, nodeCount }, place) => {
    nodes += Number(nodeCount);
    return place < FEWEST_RUNS_READ || nodes <= NODES_READ ? id : [];
  });
}

/** An item or a round counts, and not the node that runs them. */
function countInstances(ids: string[]): Map<string, number> {
  const owners = new Set(ids.filter((id) => id.endsWith(']')).map((id) => id.slice(0, id.lastIndexOf('['))));
  const counts = new Map<string, number>();
  for (const id of ids.filter((other) => !owners.has(other)).map(definitionIdOf))
    counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

async function sampleOf(sql: Sql, { runId, number, count }: stored.HelpedRepairs, prefix: string): Promise<Sample[]> {
  const [first, ...rest] = await stored.repairAt(sql, runId, number);
  const instance = first && (await stored.storedInstance(sql, runId, first.nodeId));
  if (!first || !instance) return [];
  if (first.strategy === 'ANALOGIZE' && (await stored.isFixRevoked(sql, first.decisionId ?? ''))) return [];
  return [{ runId, count, mutations: [first, ...rest], instance, prefix }];
}

/** A node in a file that other workflows run has the evidence of their runs too. */
export async function gatherEvidence(sql: Sql, workflows: Workflow[]): Promise<Evidence[]> {
  const found = new Map<string, Evidence>();
  for (const workflow of workflows) {
    const runIds = await runsToRead(sql, workflow.name);
    const repairs = runIds.length > 0 ? await stored.helpedRepairs(sql, runIds) : [];
    const repaired = new Set(repairs.map(({ nodeId }) => nodeId));
    for (const runId of repaired.size > 0 ? runIds : []) {
      const source = await storedWorkflow(sql, runId);
      if (source === undefined) continue;
      const then = parseJson<Workflow>(source);
      const counts = countInstances(await stored.triedInstances(sql, runId));
      for (const definitionId of repaired) {
        const [written, was] = [writtenNodeOf(workflow, definitionId), writtenNodeOf(then, definitionId)];
        const count = counts.get(definitionId);
        if (!written || !was || !count || versionOf(written) !== versionOf(was)) continue;
        const { name, prefix } = homeOf(workflow, definitionId);
        const nodeId = definitionId.slice(prefix.length);
        const key = `${nodeId} ${name}`;
        const evidence: Evidence = found.get(key) ?? {
          workflow: name,
          nodeId,
          written,
          instances: new Map(),
          samples: [],
        };
        found.set(key, evidence);
        evidence.instances.set(runId, (evidence.instances.get(runId) ?? 0) + count);
        for (const group of repairs.filter((other) => other.runId === runId && other.nodeId === definitionId))
          evidence.samples.push(...(await sampleOf(sql, group, prefix)));
      }
    }
  }
  return [...found.values()];
}
