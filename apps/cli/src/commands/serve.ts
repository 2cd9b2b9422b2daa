import { EXIT } from '../exit-codes.ts';
import { settingsOf } from '../project.ts';
import { stopRequested } from '../signals.ts';
import { type ServerInvocation, startAndAnnounce } from '../start-server.ts';

export async function serveCommand(invocation: ServerInvocation): Promise<number> {
  const settings = await settingsOf(invocation.options);
  const stopped = stopRequested(invocation.terminal, settings);
  const server = await startAndAnnounce(invocation, { settings });
  await stopped;
  await server.close();
  return EXIT.completed;
}
