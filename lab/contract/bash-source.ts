// Reads as much of bash as the host program's own style needs.

/** Without comments, and with only the expansions of what is quoted: messages hold words that name functions. */
function codeOf(body: string): string {
  const open: string[] = [];
  let code = "";
  for (const [token] of body.replace(/^\s*#.*$/gm, "").matchAll(/\$'\\?[^']*'|\\.|\$\(|\$\{?[#!]?\w+|[^]/g)) {
    const within = open.at(-1);
    const isQuoted = within === '"' || within === "'";
    if (token === within || (token === ")" && within === "(")) open.pop();
    else if (within === "'") continue;
    else if (token === "$(" || (!isQuoted && /^["'(]$/.test(token))) open.push(token.at(-1)!);
    if (!isQuoted) code += token;
    else if (token.startsWith("$")) code += ` ${token} `;
  }
  return code;
}

export interface BashFunction {
  text: string;
  /** Each bare word, among which are the functions that it calls. */
  words: string[];
  /** Variables that it expands, but for its own local ones. */
  reads: string[];
}

export const capturesOf = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, first]) => first!);

function parse(text: string): BashFunction {
  const code = codeOf(text);
  const locals = capturesOf(code, /\blocal (.*)/g).flatMap((line) => capturesOf(line, /(?:^| )(\w+)(?=[= ]|$)/g));
  const inArithmetic = capturesOf(code, /\(\((.*?)\)\)/g).flatMap((sum) => sum.match(/\w+/g) ?? []);
  return {
    text,
    words: capturesOf(code, /(?<![\w$/{.[#!-])([a-z_]+)(?![\w=[/.-])/g),
    reads: [...capturesOf(code, /\$\{?[#!]?(\w+)/g), ...inArithmetic].filter((name) => !locals.includes(name)),
  };
}

export function functionsIn(source: string): Map<string, BashFunction> {
  const found = source.matchAll(/^(\w+)\(\) [{(](\n[^]*?^[})]| .*$)/gm);
  return new Map([...found].map(([, name, body]) => [name!, parse(body!)]));
}
