// One server on loopback through which every system reaches the models, the checks and the API.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import express, { type ErrorRequestHandler } from 'express';
import { KINDS, type Kind, type KindName } from './kinds.ts';
import type { Models, Question, Reply } from './models.ts';
import type { Task } from './tasks.ts';

export const SPENT = 'This task gets no more calls.';

/** What one system has done for one task. */
export interface Account {
  calls: { question: Question; reply: Reply }[];
  tokens: number;
  /** What the API has accepted. */
  bookings: unknown[];
}

export interface World {
  url: string;
  /** Charges all that follows to a new account. */
  open(task: Pick<Task, 'id' | 'kind'>): Account;
  /** Throws if the benchmark itself has failed, which must not count against a system. */
  assertSound(): void;
  close(): Promise<void>;
}

type Request = Question & { response_format?: { json_schema: { schema: unknown } } };

function streamOf({ choices: [choice] = [] as never, usage }: Reply['body']): string {
  const chunks = [
    { choices: [{ index: 0, delta: { role: 'assistant', content: choice.message.content } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: choice.finish_reason }], usage },
  ];
  return [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join('');
}

export async function openWorld(models: Models): Promise<World> {
  let current: { taskId: string; kind: Kind; account: Account };
  let fault: unknown;
  const turn = new Mutex();
  const app = express().use(express.json());

  /** Charges a call before the next is let in, so that calls side by side cannot pass the budget. */
  async function complete({ model, messages, temperature, max_tokens, response_format }: Request): Promise<Reply> {
    const { taskId, kind, account } = current;
    if (account.tokens >= kind.budget) return { status: 400, body: { error: { message: SPENT } } };
    const schema = response_format?.json_schema.schema;
    const question = { model, messages, schema, temperature, max_tokens, window: kind.window };
    const repetition = account.calls.filter((call) => isDeepStrictEqual(call.question, question)).length + 1;
    const reply = await models.ask(question, `${taskId}/${repetition}`);
    account.calls.push({ question, reply });
    account.tokens += reply.body.usage?.total_tokens ?? 0;
    return reply;
  }

  app.post('/v1/chat/completions', async ({ body }, response) => {
    const reply = await turn.runExclusive(() => complete(body));
    if (body.stream && reply.status === 200) response.type('text/event-stream').send(streamOf(reply.body));
    else response.status(reply.status).json(reply.body);
  });

  app.post('/check/:kind', ({ params, body }, response) => {
    const kind: Kind = KINDS[params.kind as KindName];
    const complaints = kind.complaints(body.answer as never, body.material as never);
    response.json({ pass: complaints.length === 0, message: complaints.join(' ') });
  });

  app.post('/bookings', ({ body }, response) => {
    const complaints = KINDS.booking.complaints(body);
    if (complaints.length > 0) return void response.status(422).json({ message: complaints.join(' ') });
    current.account.bookings.push(body);
    response.status(201).json({ booked: true });
  });

  app.use(((error, _request, response, _next) => {
    fault ??= error;
    response.status(400).json({ error: { message: String(error) } });
  }) satisfies ErrorRequestHandler);

  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    open({ id, kind }) {
      current = { taskId: id, kind: KINDS[kind], account: { calls: [], tokens: 0, bookings: [] } };
      return current.account;
    },
    assertSound() {
      if (fault) throw fault;
    },
    close: async () => void (await once(server.close(), 'close')),
  };
}
