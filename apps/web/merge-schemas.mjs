// gql.tada reads one file, and the console also uses the fields that only the demo has.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DEMO_TYPES } from '../api/src/schema/demo-types.js';

mkdirSync('src/api/generated', { recursive: true });
writeFileSync('src/api/generated/schema.graphql', `${readFileSync('../api/schema.graphql', 'utf8')}\n${DEMO_TYPES}`);
