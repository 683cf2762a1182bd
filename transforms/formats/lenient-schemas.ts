// The parts that formats build their schemas from. A value of the wrong kind reads as absent, and costs no record.
import * as z from 'zod/mini';
import { asNumber } from '../json-fields.js';

export const lenient = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);

export const text = lenient(z.string());
/** Of a model or a provider, which is never empty. */
export const name = lenient(z.string().check(z.minLength(1)));
export const number = lenient(z.pipe(z.transform(asNumber), z.number()));
export const flag = lenient(z.boolean());
export const json = z.optional(z.unknown());
