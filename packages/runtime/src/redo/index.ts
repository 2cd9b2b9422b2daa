export { pruneRecalls, recalledRuns } from '../store/recalls.ts';
export {
  hasChanged,
  mayTellOfChange,
  offerIdOf,
  validOrStored,
  withFileChange,
  withFileChanges,
} from './file-change.ts';
export {
  findRecall,
  getRecall,
  type Recall,
  type RecallRefusal,
  recallsOf,
  redoRecall,
  startRecall,
  stopRecall,
} from './recall.ts';
export { driveRecalls } from './recall-driver.ts';
export { previewRecall, type RecalledRun, type RecallPreview, type RecallSelection } from './recall-preview.ts';
export { previewRerun, type RerunPreview, rerun } from './rerun.ts';
