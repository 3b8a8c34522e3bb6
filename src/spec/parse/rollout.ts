import { Drain } from "../../args";
import { boolean, integer, matching, object, oneOf, type Parser } from "./combinators";

export const timeoutSeconds: Parser<number> = integer(5, 86400);

export const rolloutSchema = object({
  timeoutSeconds,
  maxUnavailable: matching(/^([1-9]\d{0,3}|([1-9]\d?|100) ?%)$/, 'a number from 1, or a share from "1%" to "100%"'),
  drain: oneOf(Object.values(Drain)),
  drainTimeoutSeconds: timeoutSeconds,
  deleteUnmanagedPods: boolean,
  deleteEmptyDirData: boolean,
});
