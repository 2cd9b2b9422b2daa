import { type Action, type AgentAction, findCycle, reach, serverToolOf } from '@reweave/engine';
import { legalName } from '../actions/agent/tools.ts';
import type { FieldPath } from '../files/problems.ts';
import { quote, suggest } from '../files/wording.ts';
import { DEFAULT_MAX_TURNS } from './agent-file.ts';
import { buildAction } from './build-action.ts';
import { checkKeys } from './build-llm.ts';
import { buildMcp } from './build-mcp.ts';
import type { Reading } from './reading.ts';
import type { NodeFile, SkillFile } from './workflow-file.ts';

/** These speak of one action, and an agent's are those of its tools. */
const NOT_FOR_AGENTS = ['pivot', 'snapshot', 'split', 'env'] as const;

/** The action of a node or a skill, which for an `llm` with `tools` is an agent. */
export function buildOwnAction(written: NodeFile | SkillFile, at: FieldPath, reading: Reading): Action | undefined {
  if (!written.llm) return buildAction(written, at, reading);
  const { tools = [], maxTurns, ...llm } = written.llm;
  const action = buildAction({ ...written, llm }, at, reading);
  if (tools.length === 0 && maxTurns !== undefined)
    reading.problems.add(
      [...at, 'llm', 'maxTurns'],
      'maxTurns limits a model that calls tools. Add tools, or remove this.',
    );
  if (tools.length === 0 || action?.type !== 'llm') return action;
  const entries = tools.map((entry) => entry.trim());
  checkTools(entries, [...at, 'llm', 'tools'], reading);
  return { ...action, type: 'agent', tools: entries, maxTurns: maxTurns ?? DEFAULT_MAX_TURNS };
}

function checkTools(entries: string[], at: FieldPath, reading: Reading): void {
  const { skills, settings, problems } = reading;
  const seen = new Map<string, string>();
  for (const [index, entry] of entries.entries()) {
    const where = [...at, index];
    const isSkill = !serverToolOf(entry);
    if (!isSkill) buildMcp(entry, where, reading, true);
    else if (!skills.has(entry)) {
      const hint = (): string =>
        settings.mcp.has(entry) ? ` For all tools of that server, write ${entry}/*.` : suggest(entry, skills.keys());
      problems.add(where, () => `Unknown tool ${quote(entry)}: there is no such skill.${hint()}`);
    }
    const name = isSkill ? legalName(entry) : entry;
    const other = seen.get(name);
    if (other === entry) problems.add(where, `The tool ${quote(entry)} is listed twice.`);
    else if (other)
      problems.add(where, `A model would know both ${quote(other)} and ${quote(entry)} as ${quote(name)}. Rename one.`);
    seen.set(name, entry);
  }
}

const toolsOf = (action: Action | undefined): AgentAction['tools'] => (action?.type === 'agent' ? action.tools : []);

/** What holds for an agent, however a node or a skill came by it. */
export function checkAgent(action: Action, written: Partial<NodeFile>, at: FieldPath, { problems }: Reading): void {
  for (const field of action.type === 'agent' ? NOT_FOR_AGENTS : []) {
    const advice = field === 'split' ? 'Use each to give it less at a time.' : 'Put it on the skills that it calls.';
    if (written[field] !== undefined)
      problems.add([...at, field], `${field} does not apply to a model with tools. ${advice}`);
  }
}

/** A tool may ask a model too, which needs its key. */
export function checkToolKeys(action: Action, at: FieldPath, reading: Reading): void {
  const actionOf = (name: string): Action | undefined => reading.skills.get(name)?.method.action;
  for (const name of reach(toolsOf(action), (tool) => toolsOf(actionOf(tool)))) checkKeys(actionOf(name), at, reading);
}

/** A skill that is an agent can be another's tool, but not its own. */
export function checkToolCycles({ skills, problems }: Reading): void {
  const cycle = findCycle([...skills].map(([id, skill]) => ({ id, needs: toolsOf(skill?.method.action) })));
  if (cycle)
    problems.add(
      ['skills', cycle[0] ?? '', 'llm', 'tools'],
      `The skills call each other without end: ${cycle.join(' → ')}. Remove one from its tools.`,
    );
}
