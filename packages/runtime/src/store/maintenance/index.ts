export { backup, type Copied, moveTenant, restoreBackup } from './backup.ts';
export { type CheckpointHealth, checkpoints } from './checkpoints.ts';
export { startUpkeep } from './upkeep.ts';
export { type Integrity, signRuns, verifyRun, verifyRuns } from './verify.ts';
