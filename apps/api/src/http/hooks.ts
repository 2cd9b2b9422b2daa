import { promisify } from 'node:util';
import { ReweaveError } from '@reweave/engine';
import { type Delivery, triggersOf } from '@reweave/runtime';
import { Router, raw } from 'express';
import type { Gateway } from '../gateway.ts';

/** An unverified sender learns only whether an address is a hook. A tenant is opened only if a workflow's file names it. */
export function hookRoutes({ project: { catalog, settings }, tenants }: Gateway): Router {
  const { requestBytes } = settings.limits;
  // A signature is of the bytes as they were sent, and a small compressed body can be a very large one.
  const readBody = promisify(raw({ type: () => true, limit: requestBytes, inflate: false }));
  return Router().post('/hooks/:tenant/:workflow', async (request, response) => {
    const { tenant, workflow } = request.params;
    if (!triggersOf({ catalog, tenant }, 'webhook').some((hook) => hook.workflow.name === workflow))
      throw new ReweaveError('NOT_FOUND', 'There is no webhook at this address. One is at /hooks/<tenant>/<workflow>.');
    const { triggers } = await tenants.ensure(tenant);
    const headers = request.headers as Delivery['headers'];
    await readBody(request, response).catch((error) => {
      const tooLarge = `Its body is over ${requestBytes} bytes (the setting limits.requestBytes).`;
      triggers.refuse(workflow, headers, error.status === 413 ? tooLarge : 'Its body is compressed, or was cut short.');
      throw error;
    });
    const receipt = await triggers.receive(workflow, { headers, body: request.body ?? Buffer.alloc(0) });
    response.status('runId' in receipt || 'event' in receipt ? 202 : 200).json(receipt);
  });
}
