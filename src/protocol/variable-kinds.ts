// How each kind of value reaches the host program.
import { assign, call, define } from "../renderers/format/shell";

export interface Variable<T> {
  statement(name: string, value: T): string;
  /** What the program has when a payload leaves it out. */
  fallback?: string | number | string[];
  /** The function that its statements call. Such a variable is a function itself. */
  callee?: string;
}

export function scalar<T extends string | number | boolean = string>(fallback: string | number = ""): Variable<T> {
  return { fallback, statement: assign };
}

export function text<T>(encode: (value: T) => string): Variable<T> {
  return { fallback: "", statement: (name, value) => assign(name, encode(value)) };
}

export function words(): Variable<string[]> {
  return text((all) => all.join(" "));
}

export function array<T = string>(encode: (item: T) => string = String): Variable<T[]> {
  return {
    fallback: [],
    statement: (name, items) =>
      assign(
        name,
        items.map((item) => encode(item)),
      ),
  };
}

export function calls<T extends string[]>(callee: string): Variable<T[]> {
  return {
    callee,
    statement: (name, rows) =>
      define(
        name,
        rows.map((row) => call(callee, ...row)),
      ),
  };
}
