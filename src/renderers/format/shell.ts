/** One bash word that stands for exactly this text. */
export function quote(text: string | number | boolean): string {
  const word = String(text);
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function call(name: string, ...args: (string | number | boolean)[]): string {
  return [name, ...args.map(quote)].join(" ");
}

export function assign(name: string, value: string | number | boolean | string[]): string {
  return `${name}=${Array.isArray(value) ? `(${value.map(quote).join(" ")})` : quote(value)}`;
}

/** The no-op keeps a function with no statements valid. */
export function define(name: string, statements: string[]): string {
  return [`${name}() {`, ":", ...statements, "}"].join("\n");
}
