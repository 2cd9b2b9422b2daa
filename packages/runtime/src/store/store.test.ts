import { scratchDirectory } from './testing/scratch-store.ts';
import { storeSuite } from './testing/store-suite.ts';

storeSuite(async () => ({ dataDirectory: scratchDirectory() }));
