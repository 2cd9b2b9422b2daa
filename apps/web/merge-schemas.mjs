// gql.tada reads one file, and the console also uses the fields that only the demo has.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';

const schemas = readdirSync('../api').filter((name) => name.endsWith('.graphql'));
mkdirSync('src/api/generated', { recursive: true });
writeFileSync(
  'src/api/generated/schema.graphql',
  schemas.map((name) => readFileSync(`../api/${name}`, 'utf8')).join('\n'),
);
