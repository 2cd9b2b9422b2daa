import { describeStray } from '@reweave/runtime';

/** An error that a client library throws from a timer or a socket is no reason to lose every run in the process. */
export function surviveStrayErrors(tell: (message: string) => void): void {
  process.on('uncaughtException', (error) => tell(describeStray(error)));
}
