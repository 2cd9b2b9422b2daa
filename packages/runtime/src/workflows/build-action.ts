import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { AuthoredAction, CallAction, HttpAction } from '@reweave/engine';
import type { PlainFunction } from '../actions/given-functions.ts';
import type { FieldPath } from '../files/problems.ts';
import { quote, suggest } from '../files/wording.ts';
import { sha256 } from '../store/chain.ts';
import { isTemplate } from '../templates/compile.ts';
import { withoutAbsent } from '../values/json-values.ts';
import type { ActionFile } from './action-file.ts';
import { buildLlm } from './build-llm.ts';
import { buildMcp } from './build-mcp.ts';
import type { Reading } from './reading.ts';

type Written = Required<ActionFile>;
type Builders = {
  [Type in keyof Written]: (written: Written[Type], at: FieldPath, reading: Reading) => AuthoredAction;
};

const BUILDERS: Builders = {
  llm: buildLlm,
  run: (command) => ({ type: 'run', command }),
  http: buildHttp,
  call: (written, at, reading) =>
    typeof written === 'string' ? buildCall(written, at, reading) : buildPlainCall(written, at, reading),
  file: (written) => ({ type: 'file', path: written }),
  worker: (queue) => ({ type: 'worker', queue }),
  mcp: (tool, at, reading) => buildMcp(tool, at, reading),
  named: (name) => ({ type: 'named', name }),
};
const TYPES = Object.keys(BUILDERS) as (keyof Written)[];

export function actionTypesIn(written: ActionFile): (keyof Written)[] {
  return TYPES.filter((type) => written[type] !== undefined);
}

export function twoActions(first: string, second: string): string {
  return `There is room for one action, and this has ${first} and ${second}.`;
}

/** The one action among these fields. If there is not exactly one, that is added to the problems. */
export function buildAction(written: ActionFile, at: FieldPath, reading: Reading): AuthoredAction | undefined {
  const build = <Type extends keyof Written>(type: Type): AuthoredAction =>
    BUILDERS[type]((written as Written)[type], [...at, type], reading);
  const [type, other] = actionTypesIn(written);
  if (type && !other) return build(type);
  if (type && other) reading.problems.add([...at, other], twoActions(type, other));
  else reading.problems.add(at, 'This needs an action: llm, run, http, file, call, worker or mcp.');
  return undefined;
}

function buildHttp(written: Written['http'], at: FieldPath, { problems }: Reading): HttpAction {
  const { url, body, headers = {}, method = body === undefined ? 'GET' : 'POST' } = written;
  if (!/^\s*(https?:\/\/|\{[{%])/i.test(url) || (!isTemplate(url) && !URL.canParse(url))) {
    problems.add([...at, 'url'], 'Expected a URL that starts with http:// or https://.');
  }
  if (body !== undefined && (method === 'GET' || method === 'HEAD')) {
    problems.add([...at, 'body'], `A ${method} request has no body. Set method to POST, or put the values in the URL.`);
  }
  for (const name of Object.keys(headers).filter((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) {
    problems.add([...at, 'headers', name], `${quote(name)} cannot be the name of a header.`);
  }
  return withoutAbsent({ type: 'http', ...written, method });
}

function buildPlainCall(run: PlainFunction, at: FieldPath, { plainFunctions }: Reading): CallAction {
  // A name may hold a dot, and no slash.
  const name = at.join('/');
  plainFunctions.set(name, run);
  return { type: 'call', name, digest: sha256(String(run)).slice(0, 16) };
}

function buildCall(written: string, at: FieldPath, { directory, functions, problems }: Reading): CallAction {
  const [, module = written.trim(), name = 'default'] = /^(.*)#([^#/\\]+)$/.exec(written.trim()) ?? [];
  const file = path.resolve(directory, module);
  const key = `${file}#${name}`;
  if (!functions.has(key)) {
    const siblings = (): string[] => (existsSync(path.dirname(file)) ? readdirSync(path.dirname(file)) : []);
    if (module !== '' && !module.includes('\0') && existsSync(file)) functions.set(key, { file, module, name, at });
    else
      problems.add(
        at,
        () => `There is no module ${quote(module)} in ${directory}.${suggest(path.basename(file), siblings())}`,
      );
  }
  return { type: 'call', module, name };
}
