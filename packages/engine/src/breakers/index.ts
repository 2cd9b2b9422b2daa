export * from './circuit.ts';
export * from './names.ts';
export * from './refusal.ts';
