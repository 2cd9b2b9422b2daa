import { graphql, type ResultOf } from '../../api/graphql.ts';
import { plural } from '../../lib/format.ts';
import { label } from '../../words/labels.ts';

export const DefinitionFragment = graphql(`
  fragment Definition on GraphNode { id needs action skill models role helperOf dropped parent if each until maxRounds workflow event tools maxTurns }
`);

export type GraphNodeData = ResultOf<typeof DefinitionFragment>;

const ACTIONS: Record<string, string> = {
  llm: 'Model call',
  agent: 'Agent',
  turn: 'Turn of an agent',
  run: 'Command',
  http: 'HTTP request',
  call: 'Function',
  worker: 'Worker task',
  mcp: 'MCP tool',
  value: 'Value',
  group: 'Inner graph',
  sleep: 'Sleep',
  ask: 'Question for a person',
  join: 'Joins the parts',
  joint: 'Joint model call',
  pick: 'Share of a joint answer',
};

/** How a node does its job, in a few words. `called` is the model that it really called, if it has called one. */
export function methodOf(definition: GraphNodeData, called?: string | null): string {
  const { action, dropped, each, maxRounds } = definition;
  if (dropped) return 'Dropped';
  const holdsOnly = action === 'each' || action === 'repeat';
  return [
    each && 'Each item',
    maxRounds && `Up to ${plural(maxRounds, 'round')}`,
    !holdsOnly && actionOf(definition, called),
  ]
    .filter(Boolean)
    .join(' · ');
}

function actionOf({ action, skill, models, workflow, event }: GraphNodeData, called?: string | null): string {
  if (workflow) return `Workflow ${workflow}`;
  if (event) return `Event ${event}`;
  if (skill) return `Skill ${skill}`;
  return ((action === 'llm' || action === 'turn') && (called ?? models[0])) || (ACTIONS[action] ?? label(action));
}
