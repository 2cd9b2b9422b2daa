import { EXIT } from '../exit-codes.ts';
import { listen, type ServerInvocation } from '../listen.ts';
import { settingsOf } from '../project.ts';
import { stopRequested } from '../signals.ts';

export async function serve(invocation: ServerInvocation): Promise<number> {
  const settings = await settingsOf(invocation.options);
  const stopped = stopRequested(invocation.terminal, settings);
  const server = await listen(invocation, { settings });
  await stopped;
  await server.close();
  return EXIT.completed;
}
