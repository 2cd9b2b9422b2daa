import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Context } from '@temporalio/activity';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { FromPoller, ThreadData, ToPoller } from './poller.ts';
import type { Drive } from './protocol.ts';

const BEATS_PER_TIMEOUT = 5;
/** How long a wake-up waits for the worker that has its workflow cached, and that may be dead. */
const STICKY_MS = 2000;
/** Replaying one of these workflows is cheap, and a run that rests would hold its place for nothing. */
const CACHED_PER_SLOT = 4;

const { target, slots, workflowsPath }: ThreadData = workerData;
const port = parentPort as MessagePort;
const send = (message: FromPoller): void => port.postMessage(message);
const waiting = new Map<number, (delayMs?: number | null) => void>();
let lastId = 0;

/** A cancellation is ignored: it only means that Temporal has lost sight of this worker, and the fence decides. */
const drive: Drive = async (run) => {
  const context = Context.current();
  const beatMs = (context.info.heartbeatTimeoutMs ?? target.heartbeatTimeoutMs) / BEATS_PER_TIMEOUT;
  const beating = setInterval(() => context.heartbeat(), beatMs);
  const id = ++lastId;
  const delayMs = await new Promise<number | null | undefined>((resolve) => {
    waiting.set(id, resolve);
    send({ type: 'drive', id, run });
  });
  waiting.delete(id);
  clearInterval(beating);
  // The cause may quote a run's data, so it stays in the worker's log.
  if (delayMs === undefined) throw new Error("The run could not be driven. The worker's log says why.");
  return delayMs;
};

Runtime.install({
  shutdownSignals: [],
  logger: new DefaultLogger('ERROR', ({ message }) => send({ type: 'warning', message })),
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});
const connection = await NativeConnection.connect(target.connection);
const worker = await Worker.create({
  connection,
  namespace: target.namespace,
  taskQueue: target.taskQueue,
  workflowsPath,
  activities: { drive },
  maxConcurrentActivityTaskExecutions: slots,
  maxCachedWorkflows: CACHED_PER_SLOT * slots,
  maxHeartbeatThrottleInterval: target.heartbeatTimeoutMs / BEATS_PER_TIMEOUT,
  stickyQueueScheduleToStartTimeout: STICKY_MS,
});
const running = worker.run();
port.on('message', (message: ToPoller) => {
  if (message.type === 'driven') waiting.get(message.id)?.(message.delayMs);
  else if (worker.getState() === 'RUNNING') worker.shutdown();
});
send({ type: 'ready' });
await running;
await connection.close();
port.close();
