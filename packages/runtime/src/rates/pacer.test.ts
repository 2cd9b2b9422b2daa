import { scratchDirectory } from '../store/testing/scratch-store.ts';
import { pacerSuite } from './testing/pacer-suite.ts';

pacerSuite(async () => ({ dataDirectory: scratchDirectory() }));
