import { replaySuite } from './testing/replay-suite.ts';

replaySuite(async () => undefined);
