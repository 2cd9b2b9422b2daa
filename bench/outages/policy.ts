export interface Outcome {
  startedMs: number;
  /** Absent if the run was lost. */
  finishedMs?: number;
}

/** One way of running the traffic. It is opened, used and closed in virtual time. */
export interface Policy {
  start(name: string): Promise<void>;
  /** What has to be done from time to time while it is not idle. */
  tend?(): Promise<void>;
  isIdle(): Promise<boolean>;
  close(): Promise<Outcome[]>;
}
