import SchemaBuilder from '@pothos/core';
import type { Json } from '@reweave/engine';
import type { ApiContext } from '../context.ts';

export const builder = new SchemaBuilder<{
  Context: ApiContext;
  DefaultFieldNullability: false;
  Scalars: {
    ID: { Input: string; Output: string };
    DateTime: { Input: number; Output: number | string };
    JSON: { Input: Json; Output: unknown };
  };
}>({ defaultFieldNullability: false });

builder.queryType({ description: 'For viewers, operators and admins, unless a field says otherwise.' });
builder.mutationType({ description: 'For operators and admins, unless a field says otherwise.' });
builder.subscriptionType({
  description:
    'For viewers, operators and admins. Changes to one record in quick succession arrive as its latest state.',
});
