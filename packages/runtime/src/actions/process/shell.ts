import { existsSync } from 'node:fs';
import type { SyntaxNode } from 'unbash';

/** `/bin/sh` may have no `pipefail`. With stdin on a socket, as it is here, bash would read `.bashrc`. */
const BASH = [existsSync('/bin/bash') ? '/bin/bash' : 'bash', '--norc', '-e', '-o', 'pipefail', '-c'];
/** A failure inside `x=$(…)` counts too. The bash of macOS lacks this option. */
const PRELUDE = 'shopt -s inherit_errexit 2>/dev/null || :; ';

/**
 * Opens a stage that writes to a pipe. That its reader stopped early, as `head` does, is no failure (141 is SIGPIPE).
 * Its exit code 75 is a plain failure, as later stages have run. The function hands `$?` on to the stage.
 */
const WRITING_STAGE = ` ( __code=$?; __stage() { trap 'exit 0' PIPE; trap 'case $? in (141) exit 0;; (75) exit 1;; esac' EXIT; return $__code; }; __stage && :; `;
/** Nor does 75 from the middle of a script say that nothing was done. */
const [MIDDLE_STARTS, MIDDLE_ENDS] = [`trap '[ $? != 75 ] || exit 1' ERR; `, 'trap - ERR; '];

/** Bash lets a line go on when a command before `&&` fails. After such a line, this fails with the line's code. */
const FAIL_AGAIN = '; (exit $?)';
/** Before `&&`, a command asks a question if it is one of these, or has been told to keep quiet. */
const TESTS = /^(\[|test|true|false|[ef]?grep|rg|pgrep|cmp|diff|command|type|which|hash|read|expr|let)$/;
const QUIET = /\/dev\/null|\s(-q|--quiet|-0)(\s|$)/;

/** The command that runs a script so that a failed line, or a failed stage of a pipeline, ends it. */
export async function shellCommand(script: string): Promise<string[]> {
  const isCompound = /[|;\n]/.test(script.trim());
  return [...BASH, PRELUDE + (isCompound ? await guarded(script) : script), 'bash'];
}

/**
 * Whether work may go on after bash has exited, as bash does not wait for a `>(…)`. A job that the script leaves in the
 * background could keep that work from ever ending.
 */
export async function outlastsShell(script: string): Promise<boolean> {
  if (!script.includes('>(')) return false;
  const { parse, forEachChild } = await import('unbash');
  const nodes: SyntaxNode[] = [parse(script)];
  for (const node of nodes) forEachChild(node, (child) => void nodes.push(child));
  const leavesJob =
    nodes.some((node) => node.type === 'Statement' && node.background) &&
    !nodes.some((node) => node.type === 'Command' && node.name?.value === 'wait' && node.suffix.length === 0);
  return !leavesJob && nodes.some((node) => node.type === 'ProcessSubstitution' && node.operator === '>');
}

/** Bash gives `export x=$(…)` the code of `export`, so it becomes `export x; x=$(…)`. */
function separateAssignments(command: SyntaxNode, script: string): [at: number, text: string][] {
  if (command.type !== 'Command') return [];
  const { name, suffix } = command;
  const declarer = name?.value;
  if ((declarer !== 'export' && declarer !== 'local') || suffix.some(({ type }) => type !== 'Assignment')) return [];
  return suffix.flatMap(({ pos, end }, index): [number, string][] => {
    const [, variable = '', value = ''] = /^(\w+)=(.*)/s.exec(script.slice(pos, end)) ?? [];
    // Once it is declared, a local variable hides the outer one that its value reads.
    if (!/\$\(|`/.test(value) || (declarer === 'local' && new RegExp(`\\$\\{?${variable}\\b`).test(value))) return [];
    return [
      [pos, `${variable}; `],
      [end, index < suffix.length - 1 ? `; ${declarer}` : ''],
    ];
  });
}

/** Nothing is added on a line of its own, so bash's messages name the author's lines. */
async function guarded(script: string): Promise<string> {
  const { parse, forEachChild } = await import('unbash');
  const tree = parse(script);
  if (tree.errors?.length) return script;
  const additions: [at: number, text: string][] = [];
  const [, second, ...later] = tree.commands;
  const last = later.at(-1);
  const mindsCodes = /\$\{?\?|PIPESTATUS|\bERR\b|\bset \+/.test(script);
  if (second && last && !mindsCodes) additions.push([second.pos, MIDDLE_STARTS], [last.pos, MIDDLE_ENDS]);

  const isAction = (node: SyntaxNode): boolean => {
    if (node.type === 'Pipeline') return node.prefixes.length === 0 && node.commands.slice(-1).every(isAction);
    if (node.type !== 'Command') return false;
    return !TESTS.test(node.name?.value ?? '') && !QUIET.test(script.slice(node.pos, node.end));
  };
  const visit = (node: SyntaxNode): void => {
    // Places within escaped backticks do not count from the start of the script.
    if (node.type === 'Script' && node.source !== undefined) return;
    for (const stage of node.type === 'Pipeline' ? node.commands.slice(0, -1) : []) {
      // A subshell does not see the script's jobs.
      if (stage.type !== 'Command' || stage.name?.value !== 'jobs')
        additions.push([stage.pos, WRITING_STAGE], [stage.end, ' )']);
    }
    forEachChild(node, visit);
    if (node.type !== 'Statement' || node.background) return;
    additions.push(...separateAssignments(node.command, script));
    if (node.command.type !== 'AndOr') return;
    const { commands, operators, end } = node.command;
    if (!operators.includes('||') && commands.slice(0, -1).every(isAction)) additions.push([end, FAIL_AGAIN]);
  };
  visit(tree);
  additions.sort(([a], [b]) => a - b);
  const pieces = additions.map(([at, text], index) => script.slice(additions[index - 1]?.[0] ?? 0, at) + text);
  return pieces.join('') + script.slice(additions.at(-1)?.[0] ?? 0);
}
