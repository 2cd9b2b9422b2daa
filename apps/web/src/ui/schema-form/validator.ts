import { dereference, type Schema, validate } from '@cfworker/json-schema';
import type { RJSFSchema, ValidatorType } from '@rjsf/utils';
import { printFormData } from './form-data.ts';

/**
 * Only tells the form which branch of a `oneOf` or an `if` to draw: the server judges the value. It interprets the
 * schema, since the console's content security policy forbids the code that Ajv would generate.
 */
export function validatorFor(root: RJSFSchema): ValidatorType {
  const byUri = dereference(structuredClone(root) as Schema);
  const byFragment = Object.entries(byUri).map(([uri, schema]) => [`#${new URL(uri).hash.slice(1)}`, schema]);
  const lookup = { ...Object.fromEntries(byFragment), ...byUri };
  return {
    isValid(schema, data) {
      // The built-in parser makes a long integer a number, which is near enough here.
      return data !== undefined && validate(JSON.parse(printFormData(data)), schema as Schema, '2020-12', lookup).valid;
    },
    validateFormData: () => ({ errors: [], errorSchema: {} }),
    rawValidation: () => ({}),
  };
}
