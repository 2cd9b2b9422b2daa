import type { Terminal } from './terminal/terminal.ts';

export interface CommonOptions {
  config?: string;
  data?: string;
  tenant: string;
}

/** What a command's module is called with. It prints one result, and resolves with its exit code. */
export interface Invocation<Options = unknown> {
  args: string[];
  options: CommonOptions & Options;
  terminal: Terminal;
}
