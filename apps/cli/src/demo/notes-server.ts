// The MCP server of the research example. It is no dependency of Reweave's, and the demo downloads nothing.
import { createRequire } from 'node:module';
import { shipped } from '../installation.ts';

const PACKAGE = '@modelcontextprotocol/server-filesystem';

export const NOT_INSTALLED = `The research example is left out, as its MCP server is not installed. To see it, install ${PACKAGE} beside Reweave.`;

export interface NotesServer {
  isInstalled: boolean;
  /** Without the package, a program that says what is missing to whoever starts the example. */
  run: string[];
}

export function notesServer(): NotesServer {
  try {
    const program = createRequire(import.meta.url).resolve(`${PACKAGE}/dist/index.js`);
    return { isInstalled: true, run: [process.execPath, program, shipped('examples/notes')] };
  } catch {
    const script = `console.error('${PACKAGE} is not installed.'); process.exitCode = 1`;
    return { isInstalled: false, run: [process.execPath, '-e', script] };
  }
}
