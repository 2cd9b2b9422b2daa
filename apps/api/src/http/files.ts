import { pipeline } from 'node:stream/promises';
import { type FileValue, ReweaveError } from '@reweave/engine';
import { fileNameOf, type Role, upload, uploadsOf } from '@reweave/runtime';
import express, { type Request, type Response, type Router } from 'express';
import type { Caller } from '../context.ts';
import type { Gateway } from '../gateway.ts';
import { WorkflowScope } from '../scope.ts';
import { checkOrigin, credentialOf, requireScopedCaller } from './identity.ts';

const TASK_HEADER = 'Reweave-Task';

/** No browser runs these as a page, a script or a style. Any other type is served as plain bytes. */
const INERT =
  /^(image\/(png|jpeg|gif|webp|avif)|(audio|video)\/\w+|application\/(pdf|json|g?zip)|text\/(plain|csv))($|;)/;

function textOf(parameter: unknown): string | undefined {
  return typeof parameter === 'string' ? parameter : undefined;
}

function requireRole({ viewer }: Caller, roles: Role[], what: string): void {
  if (roles.includes(viewer.role)) return;
  const advice = viewer.role === 'WORKER' ? `Send the task's token in the header ${TASK_HEADER}.` : '';
  throw new ReweaveError('FORBIDDEN', `A token with the role ${viewer.role} cannot ${what}. ${advice}`.trim());
}

/** A worker acts for the run of a task, for as long as it holds that task. */
async function runOfTask(request: Request, caller: Caller): Promise<string | undefined> {
  const token = request.get(TASK_HEADER);
  if (token === undefined) return undefined;
  requireRole(caller, ['WORKER', 'ADMIN'], 'act for a task');
  const run = await caller.tenant.runtime.files.runOfTask(token);
  if (run && new WorkflowScope(caller.viewer.workflows).has(run.workflow)) return run.id;
  throw new ReweaveError('NOT_FOUND', 'No task is claimed with this token. It may have ended.');
}

async function receive(request: Request, response: Response, caller: Caller): Promise<void> {
  const runId = await runOfTask(request, caller);
  if (!runId) requireRole(caller, ['OPERATOR', 'ADMIN'], 'upload a file');
  if (request.is('multipart') || (request.get('content-encoding') ?? 'identity') !== 'identity')
    throw new ReweaveError('BAD_USER_INPUT', "Send the file's own bytes as the body, as curl --data-binary does.");
  try {
    const file = await upload(caller.tenant.runtime, runId ?? uploadsOf(caller.viewer.name), {
      // The connection has to outlive a refusal, to carry it.
      content: request.iterator({ destroyOnReturn: false }),
      type: request.get('content-type'),
      name: textOf(request.query.name),
      bytes: Number(request.get('content-length') ?? 0),
    });
    response.status(201).json(file);
  } catch (error) {
    if (request.readableAborted) return;
    request.resume();
    const isTooLarge = error instanceof ReweaveError && error.code === 'LIMIT_EXCEEDED';
    throw isTooLarge ? Object.assign(error, { status: 413 }) : error;
  }
}

/** A file that the caller may not read looks like one that does not exist. */
async function findFile(request: Request, caller: Caller): Promise<FileValue> {
  const { files } = caller.tenant.runtime;
  const { name, workflows } = caller.viewer;
  const claim = { $file: String(request.params.hash), type: request.query.type, name: request.query.name };
  const runId = await runOfTask(request, caller);
  if (!runId) requireRole(caller, ['VIEWER', 'OPERATOR', 'ADMIN'], "read a run's files");
  const holder = runId ?? (await files.someRunWith(claim, workflows ?? undefined)) ?? uploadsOf(name);
  const file = await files.find(holder, claim);
  if (file) return file;
  throw new ReweaveError('NOT_FOUND', 'There is no such file. Its run may be past retention.');
}

async function send(request: Request, response: Response, caller: Caller): Promise<void> {
  const file = await findFile(request, caller);
  const chunks = caller.tenant.runtime.files.chunks(file);
  // Until the first chunk has been read, a damaged file can still get a refusal that says so.
  const first = await chunks.next();
  response.attachment(fileNameOf(file));
  response.setHeader('content-type', INERT.test(file.type) ? file.type : 'application/octet-stream');
  response.setHeader('content-length', file.bytes);
  response.setHeader('content-security-policy', "sandbox; default-src 'none'; frame-ancestors 'none'");
  if (!first.done) response.write(first.value);
  // Either the client has gone, or it sees the connection break before the length that was announced.
  await pipeline(chunks, response).catch(() => {});
}

export function fileRoutes({ project, tenants, rateLimit }: Gateway): Router {
  const route = (handle: typeof send) => async (request: Request, response: Response) => {
    checkOrigin(request, project.settings);
    const caller = await requireScopedCaller(tenants, credentialOf(request));
    rateLimit.take(caller.viewer.id);
    await handle(request, response, caller);
  };
  return express.Router().post('/files', route(receive)).get('/files/:hash', route(send));
}
