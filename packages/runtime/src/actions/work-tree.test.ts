import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bench } from './testing/bench.ts';

const COMMIT = 'git -c user.name=t -c user.email=t@example.com commit -qm Start';
const FILES = 'find . -name .git -prune -o -type f -exec cksum {} + -o -type l -print | sort';

async function repository(setUp, node) {
  const stage = await bench({ snapshot: '.', ...node });
  const env = { PATH: process.env.PATH };
  const sh = (line) => execFileSync('sh', ['-ec', line], { cwd: stage.directory, env, encoding: 'utf8' });
  sh(`git -c init.defaultBranch=main init -q; ${setUp}`);
  return { ...stage, sh, read: (name) => readFileSync(stage.at(name), 'utf8') };
}

describe('a git snapshot', () => {
  const USUAL = `echo 1 > kept; echo 1 > tool; chmod +x tool; echo .env > .gitignore; git add .; ${COMMIT}
    echo 2 > kept; git add kept; echo 3 > kept; echo 4 > "notes 世界"; echo 5 > .env`;

  test.each([
    ['edits, removals and new files', 'echo x > kept; rm notes* tool; mkdir -p a/b; echo y > a/b/new; ln -s kept link'],
    ['a file that became a folder', 'rm kept; mkdir kept; echo x > kept/inner; chmod -x tool'],
    ['changed ignore rules', 'echo hidden > .gitignore; echo x > hidden; mkdir d; echo x > d/y; echo y > d/.gitignore'],
    ['nothing', 'true'],
  ])('takes back %s, and leaves the index, branches and stash alone', async (_, run) => {
    const { perform, undo, sh } = await repository(USUAL, { run });
    const state = () => sh(`git status --porcelain; git diff --cached; git branch -av; git stash list; ${FILES}`);
    const before = state();
    expect((await perform()).type).toBe('output');
    expect(state() === before).toBe(run === 'true');
    expect([await undo(''), state()]).toEqual([undefined, before]);
    expect([await undo(''), state()]).toEqual([undefined, before]);
  });

  test("leaves out the project's .env, though git does not ignore it", async () => {
    const { perform, undo, sh, read } = await repository('echo KEY=1 > .env; echo 1 > a', { run: 'echo 2 > a' });
    await perform();
    await undo('');
    expect([sh('git log --all --format= --name-only | sort -u'), read('.env')]).toEqual([
      expect.not.stringContaining('.env'),
      'KEY=1\n',
    ]);
  });

  test('is kept from the first try, and keeps what its restore overwrites', async () => {
    const { perform, undo, sh, read } = await repository('echo 0 > log', {
      run: 'echo 1 >> log',
      undo: { run: 'echo own >> log' },
    });
    await perform();
    await perform({ attempt: 2 });
    await undo('');
    expect(read('log')).toBe('0\n');
    expect(sh('git show "$(git for-each-ref --format="%(refname)" refs/reweave/overwritten):log"')).toBe(
      '0\n1\n1\nown\n',
    );
  });

  test('of a folder restores nothing outside it', async () => {
    const { perform, undo, sh } = await repository(`mkdir in; echo 1 > out; git add .; ${COMMIT}`, {
      run: 'echo x > in/new; echo 2 > out',
      snapshot: 'in',
    });
    await perform();
    expect([await undo(''), sh('ls in; cat out')]).toEqual([undefined, '2\n']);
  });

  test.each(['true', 'echo .reweave > .gitignore', 'git add .'])(
    "never rolls Reweave's own data back, after %s",
    async (setUp) => {
      const { perform, undo, read } = await repository(`mkdir .reweave; echo 1 | tee f > .reweave/db; ${setUp}`, {
        run: 'echo 2 | tee f > .reweave/db',
      });
      await perform();
      expect([await undo(''), read('f'), read('.reweave/db')]).toEqual([undefined, '1\n', '2\n']);
    },
  );

  test("leaves a later step's files alone, and is refused while that step has changed its own", async () => {
    const { perform, undo, sh } = await repository('echo 0 > a', { run: '. ./.git/next' });
    const step = (key, script) => {
      sh(`echo '${script}' > .git/next`);
      return perform({ key });
    };
    await step('first#1', 'echo 1 > a; touch new');
    await step('second#1', 'echo 2 > "b [x]"');
    await step('third#1', 'echo 3 > a');
    expect((await undo('', { key: 'first#1' })).message).toContain('a later step has changed a too');
    expect([await undo('', { key: 'third#1' }), await undo('', { key: 'first#1' })]).toEqual([undefined, undefined]);
    expect(sh('test ! -e new; cat a b*')).toBe('0\n2\n');
    expect([await undo('', { key: 'second#1' }), sh('test ! -e new; test ! -e b*; cat a')]).toEqual([undefined, '0\n']);
  });

  test('waits for another process that has the work tree, until that dies', async () => {
    const { perform, at, sh } = await repository('true', { run: 'touch ran' });
    const hold = `new (require('@photostructure/sqlite').DatabaseSync)(process.argv[1])`;
    const script = `(globalThis.held = ${hold}).exec('BEGIN IMMEDIATE'); console.log(); setInterval(() => {}, 1000)`;
    const other = spawn(process.execPath, ['-e', script, at('.git/reweave-turn')]);
    onTestFinished(() => void other.kill());
    await once(other.stdout, 'data');
    const outcome = perform();
    await sleep(500);
    expect(sh('ls')).not.toContain('ran');
    other.kill('SIGKILL');
    expect([(await outcome).type, sh('ls ran')]).toEqual(['output', 'ran\n']);
  });

  test('lets one step at a time into a work tree', async () => {
    const { perform, read } = await repository('true', { run: 'echo in >> log; sleep 0.2; echo out >> log' });
    await Promise.all([perform(), perform({ key: 'b#1' })]);
    expect(read('log')).toBe('in\nout\nin\nout\n');
  });

  test.each([
    ['rm -rf .git; echo "gitdir: gone" > .git; mkdir in', /not a git repository/],
    ['mkdir in; echo in > .gitignore; touch in/f', /ignored/],
  ])('that cannot be saved stops the step before it starts: %s', async (setUp, message) => {
    const { perform } = await repository(setUp, { run: 'true', snapshot: 'in' });
    expect((await perform()).failure).toMatchObject({ didNothing: true, message: expect.stringMatching(message) });
  });
});
