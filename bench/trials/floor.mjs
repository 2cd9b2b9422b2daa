// No engine at all: each step is one SQLite transaction of two hash-chained rows.
import { hash } from 'node:crypto';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { nothing } from './steps.mjs';

export function open({ directory, nodes, shape }) {
  const database = new Database(join(directory, 'floor.db'));
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE event (run INTEGER, seq INTEGER, data TEXT, hash TEXT, PRIMARY KEY (run, seq)) WITHOUT ROWID`);
  const insert = database.prepare('INSERT INTO event VALUES (?, ?, ?, ?)');
  const append = (chain, event) => {
    const data = JSON.stringify(event);
    chain.hash = hash('sha256', chain.hash + data);
    insert.run(chain.run, ++chain.seq, data, chain.hash);
  };
  const commit = database.transaction((chain, steps) => {
    for (const { id } of steps) {
      append(chain, { id });
      append(chain, { id, output: nothing() });
    }
  });
  // The steps of a fan-out can all share one.
  const commits = shape === 'chain' ? nodes.map((node) => [node]) : [nodes.slice(0, -1), nodes.slice(-1)];
  let runs = 0;
  return {
    run() {
      const chain = { run: ++runs, seq: 0, hash: '' };
      for (const steps of commits) commit(chain, steps);
    },
    close: () => database.close(),
  };
}
