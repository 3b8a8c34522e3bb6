/* eslint-disable @typescript-eslint/no-explicit-any */
import type { types } from "@pulumi/kubernetes";
import type { Input, OutputInstance } from "@pulumi/pulumi";

/**
 * A document as an object, or as its text. Pulumi takes a type for other languages from the Promise alone, so they see
 * `any`, while TypeScript completes the fields of `T`.
 */
export type DocumentInput<T = Record<string, any>> = T | string | Promise<any> | OutputInstance<any>;

/** Flags by name, with or without dashes. A value is text, a number, a boolean, or a list that repeats the flag. */
export type FlagsInput = Input<Record<string, any>>;

export type TextsInput = Input<Record<string, Input<string>>>;

/** A part of a Pod, merged over ours as by `kubectl patch --type strategic`. */
export type PodPatchInput = DocumentInput<{
  metadata?: Input<types.input.meta.v1.ObjectMeta>;
  spec?: Input<Partial<types.input.core.v1.PodSpec>>;
}>;

/** A number, or text such as `"25%"`. Other languages see `any`, as Pulumi's schemas are inferred with no unions. */
export type AmountInput = number | string | Promise<any> | OutputInstance<any>;
