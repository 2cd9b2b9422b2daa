export { ReweaveError } from '@reweave/engine';
