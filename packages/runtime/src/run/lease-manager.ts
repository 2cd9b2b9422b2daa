import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { ReweaveError } from '@reweave/engine';
import type { ChildLedger } from '../actions/performer.ts';
import { HeartbeatMonitor } from '../heartbeat-monitor.ts';

/** Who may own runs, and whether they still live. The store's fencing token makes a wrong guess about that harmless. */
export interface Leases {
  ownerId: string;
  /** A value that changes with that owner's every heartbeat, or nothing if it is dead or its lease has run out. */
  lastSeen(ownerId: string): number | undefined;
  /** Ends the processes that a dead owner left running. */
  endChildrenOf(ownerId: string): void;
}

interface Card {
  pid: number;
  machine: string;
  leaseMs: number;
}

/** It runs in a thread of its own, so that a step that blocks the event loop does not cost the lease. */
const HEARTBEAT = `
  const { workerData: { directory, file, card, everyMs } } = require('node:worker_threads');
  const fs = require('node:fs');
  setInterval(() => {
    try {
      if (fs.existsSync(file)) return fs.utimesSync(file, new Date(), new Date());
      fs.mkdirSync(directory, { recursive: true });
      fs.writeFileSync(file, card);
    } catch {}
  }, everyMs);`;

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

/** Equal for two processes only if a process id means the same to both. */
function machine(): string {
  return existsSync(BOOT_ID)
    ? `${readFileSync(BOOT_ID, 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`
    : hostname();
}

/** Whether there was such a process to signal. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Tells a process from a later one with its id, where the system says when each started. */
function birthOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ')[19] ?? '';
  } catch {
    return '';
  }
}

/** Where the system has no boot id, this tells a child from a process that got its id after a restart. */
function isFromEarlierBoot(file: string): boolean {
  return (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < Date.now() - uptime() * 1000;
}

/** Each owner has a folder, with a card whose time of change is its heartbeat, and a file for each running child. */
export class LeaseManager implements Leases, ChildLedger {
  readonly ownerId = randomUUID();
  readonly #machine = machine();
  readonly #heartbeat: Worker;
  readonly #heartbeats = new HeartbeatMonitor();

  constructor(
    private readonly root: string,
    leaseMs: number,
  ) {
    const directory = join(root, this.ownerId);
    const file = join(directory, 'card');
    const card = JSON.stringify({ pid: process.pid, machine: this.#machine, leaseMs } satisfies Card);
    try {
      mkdirSync(directory, { recursive: true });
      writeFileSync(file, card);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new ReweaveError(
        'UNAVAILABLE',
        `Cannot write to ${root} (${code}). Free some space, or use a --data directory that can be written.`,
      );
    }
    this.#heartbeat = new Worker(HEARTBEAT, {
      eval: true,
      execArgv: [],
      workerData: { directory, file, card, everyMs: leaseMs / 5 },
    });
    this.#heartbeat.unref();
  }

  lastSeen(ownerId: string): number | undefined {
    const card = this.#cardOf(ownerId);
    if (!card || (card.machine === this.#machine && !signal(card.pid, 0))) return undefined;
    return this.#heartbeats.hasLasted(ownerId, card.seenAt, card.leaseMs) ? undefined : card.seenAt;
  }

  track(pid: number): () => void {
    // An empty file, so that noting a child takes no room on a full disk.
    const file = join(this.root, this.ownerId, `${pid}.${birthOf(pid)}`);
    try {
      writeFileSync(file, '');
    } catch {
      // The child still ends with its attempt. Only a crash could now leave it behind.
    }
    return () => rmSync(file, { force: true });
  }

  endChildrenOf(ownerId: string): void {
    const directory = join(this.root, ownerId);
    if (this.#cardOf(ownerId)?.machine !== this.#machine) return;
    for (const name of existsSync(directory) ? readdirSync(directory) : []) {
      const [pid, birth] = name.split('.');
      if (birth === undefined) continue;
      const file = join(directory, name);
      // A group outlives its leader, and its id is not given out again until it is empty.
      const isSame = [birth, ''].includes(birthOf(Number(pid))) && (birth !== '' || !isFromEarlierBoot(file));
      if (isSame) signal(-Number(pid), 'SIGKILL');
      rmSync(file, { force: true });
    }
  }

  /** Clears away the folders of owners that have been dead for a while. */
  async sweep(): Promise<void> {
    const entries = readdirSync(this.root, { withFileTypes: true });
    const ownerIds = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    this.#heartbeats.keepOnly(ownerIds);
    for (const ownerId of ownerIds) {
      const changedAt = statSync(join(this.root, ownerId), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - changedAt < 60_000 || this.lastSeen(ownerId) !== undefined) continue;
      this.endChildrenOf(ownerId);
      rmSync(join(this.root, ownerId), { recursive: true, force: true });
    }
  }

  async close(): Promise<void> {
    await this.#heartbeat.terminate();
    rmSync(join(this.root, this.ownerId), { recursive: true, force: true });
  }

  #cardOf(ownerId: string): (Card & { seenAt: number }) | undefined {
    const file = join(this.root, ownerId, 'card');
    try {
      return { ...JSON.parse(readFileSync(file, 'utf8')), seenAt: statSync(file).mtimeMs };
    } catch (error) {
      // Any other error, such as too many open files, says nothing about the owner.
      if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }
}
