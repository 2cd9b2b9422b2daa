// A test reaches no service, so a secret that is not set only has to render.
import type { Workflow } from '@reweave/engine';
import type { Settings } from '../../settings/index.ts';
import { secretsReadBy } from '../../templates/reads.ts';

type Env = Settings['env'];

const valueIn = (env: Env, name: string): string => env[name] || `made-up-${name}-for-a-test`;

/** For reading a workflow, before it is known which secrets that names: every variable is set. */
export function withAnySecret(env: Env): Env {
  const get = (_: Env, name: string | symbol): string => valueIn(env, String(name));
  return new Proxy(
    {},
    { get, getOwnPropertyDescriptor: (target, name) => ({ value: get(target, name), configurable: true }) },
  );
}

export function withSecretsOf(workflow: Workflow, env: Env): Env {
  return { ...env, ...Object.fromEntries([...secretsReadBy(workflow)].map((name) => [name, valueIn(env, name)])) };
}
