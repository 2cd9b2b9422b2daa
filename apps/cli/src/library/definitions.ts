import { ReweaveError, type Workflow } from '@reweave/engine';
import {
  type Defined,
  type GivenFunctions,
  type Runtime as Internals,
  openProgramWorker,
  parseDefinition,
  type Settings,
} from '@reweave/runtime';

/** Reads the option `workflows`. */
export async function parseListed(definitions: readonly { name?: string }[], settings: Settings): Promise<Defined[]> {
  const refuse = (message: string): never => {
    throw new ReweaveError('BAD_USER_INPUT', message);
  };
  if (!Array.isArray(definitions)) refuse('workflows: Expected a list of definitions.');
  const listed: Defined[] = [];
  for (const [index, definition] of definitions.entries()) {
    const where = `workflows[${index}]`;
    const defined = await parseDefinition(definition, { name: where, directory: settings.directory }, settings);
    const { name, triggers } = defined.workflow;
    if (definition.name == null) refuse(`${where}: It needs a name.`);
    if (listed.some(({ workflow }) => workflow.name === name)) refuse(`${where}: The name "${name}" is taken.`);
    if (triggers?.some(({ type }) => type === 'webhook'))
      refuse(
        `${where}: Only a server receives webhooks, and it reads only files. Call runs.start from your own route.`,
      );
    listed.push(defined);
  }
  return listed;
}

/** Registers the plain functions of a program's definitions, and has this process drive the runs that need them. */
export class Definitions {
  #worker?: ReturnType<typeof openProgramWorker>;
  #isClosed = false;

  constructor(
    private readonly internals: Internals,
    private readonly functions: GivenFunctions,
  ) {}

  async register(definition: object): Promise<Workflow> {
    const { settings } = this.internals;
    const defined = await parseDefinition(definition, { name: 'workflow', directory: settings.directory }, settings);
    await this.add(defined);
    return defined.workflow;
  }

  async add({ workflow, functions }: Defined): Promise<void> {
    if (functions.size === 0 || this.#isClosed) return;
    const { settings, tenant, undos, recovery } = this.internals;
    this.functions.add(workflow.name, functions);
    // Any other process may make one of its runs due.
    recovery.watch();
    if (!settings.temporal) return;
    this.#worker ??= openProgramWorker({ settings, tenant, undos, functions: this.functions });
    await this.#worker.catch((error) => {
      this.#worker = undefined;
      throw error;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#worker?.catch(() => undefined))?.close();
  }
}
