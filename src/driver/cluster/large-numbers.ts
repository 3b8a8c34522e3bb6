// An object may hold a whole number that JavaScript would round. In between, it is a text that starts with a NUL.

export function withLargeNumbersAsText(json: string): string {
  // kubectl prints each value on a line of its own.
  return json.replace(/^( *(?:".*": )?)(-?\d{16,})(,?)$/gm, '$1"\\u0000$2"$3');
}

export function withLargeNumbersBack(json: string): string {
  return json.replace(/(?<!\\)"\\u0000(-?\d{16,})"/g, "$1");
}
