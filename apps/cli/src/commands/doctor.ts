import { ReweaveError } from '@reweave/engine';
import {
  defaultChain,
  type ExaminedServer,
  examineModel,
  examineServers,
  findLocalModel,
  inspectWorkflow,
  type ModelFinding,
  type Settings,
  splitModelId,
  workflowFiles,
} from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { table } from '../terminal/format.ts';
import type { Line, Style } from '../terminal/terminal.ts';

interface Examined {
  model: string;
  simulated: boolean;
  works: boolean;
  findings: ModelFinding[];
}

const STYLES: Record<ModelFinding['verdict'], Style> = { ok: 'dim', note: 'yellow', fault: 'red' };

/** Those of the settings and of the workflows, with the one that a node gets if it names none. */
async function configuredModels(settings: Settings, invocation: Invocation): Promise<string[]> {
  const chain = defaultChain(settings);
  const models = [...chain, ...(settings.reviewers ?? []), ...settings.planner, ...settings.models.keys()];
  let needsDefault = false;
  for (const file of await workflowFiles(settings)) {
    try {
      const inspection = await inspectWorkflow(file, settings);
      models.push(...inspection.models);
      needsDefault ||= inspection.lacksModel;
    } catch (error) {
      if (!(error instanceof ReweaveError)) throw error;
      invocation.terminal.note(error.message);
    }
  }
  if (models.length > 0 && !needsDefault) return models;
  const local = await findLocalModel(settings);
  if ('model' in local) return [local.model, ...models];
  const message = `There is no default model. Put a provider's key in .env; or ${local.lack}; or set fallback in reweave.yaml.`;
  if (models.length === 0 && settings.mcp.size === 0) throw new ReweaveError('BAD_USER_INPUT', message);
  invocation.terminal.note(message);
  return models;
}

function linesOf({ model, simulated, works, findings }: Examined): Line[] {
  const rows = table(findings.map(({ verdict, aspect, message }) => [verdict, aspect, message]));
  return [
    {
      text: `${model}${simulated ? ' (simulated)' : ''} ${works ? 'works' : 'does not work'}`,
      style: works ? 'green' : 'red',
    },
    ...findings.map(({ verdict }, index) => ({ text: `  ${rows[index]}`, style: STYLES[verdict] })),
  ];
}

function serverLines({ server, tools, fault }: ExaminedServer): Line[] {
  if (fault) return [{ text: fault, style: 'red' }];
  const rows = tools.map(({ name, readOnly, idempotent }) => [
    `${server}/${name}`,
    readOnly || idempotent ? 'safe to repeat' : 'not safe to repeat',
  ]);
  return [
    { text: `The MCP server ${server} works`, style: 'green' },
    ...table(rows).map((row): Line => ({ text: `  ${row}`, style: 'dim' })),
  ];
}

export async function doctorCommand(invocation: Invocation): Promise<number> {
  const { args, options, terminal } = invocation;
  const settings = await settingsOf(options);
  const bare = args.find((model) => !/^[^/]+\/./.test(model));
  if (bare !== undefined) throw new ReweaveError('BAD_USER_INPUT', `Write a model as provider/model, not "${bare}".`);

  const models: Examined[] = [];
  // One at a time, as a local server may have room for only one model.
  for (const model of new Set(args.length > 0 ? args : await configuredModels(settings, invocation))) {
    if (terminal.isLive) terminal.status(`Asking ${model}…`);
    const findings = await examineModel(model, settings);
    const simulated = settings.providers.get(splitModelId(model).provider)?.simulated ?? false;
    models.push({ model, simulated, works: findings.every(({ verdict }) => verdict !== 'fault'), findings });
  }
  const servers = args.length > 0 ? [] : await examineServers(settings);
  terminal.result({ models, servers }, [...models.flatMap(linesOf), ...servers.flatMap(serverLines)]);
  return models.every(({ works }) => works) && servers.every(({ fault }) => !fault) ? EXIT.completed : EXIT.failed;
}
