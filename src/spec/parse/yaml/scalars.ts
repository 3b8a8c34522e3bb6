// What a YAML scalar means to Kubernetes, whose reader follows neither YAML 1.1 nor 1.2 to the letter.

/** A bigint only where a number would lose digits. */
export type Scalar = string | number | bigint | boolean | null;

export interface Resolved {
  type: "str" | "int" | "float" | "bool" | "null";
  value: Scalar;
}

const spellings = (words: string, resolved: Resolved): [string, Resolved][] =>
  words.split(" ").map((word) => [word, resolved]);

const WORDS = new Map<string, Resolved>([
  ...spellings("y Y yes Yes YES true True TRUE on On ON", { type: "bool", value: true }),
  ...spellings("n N no No NO false False FALSE off Off OFF", { type: "bool", value: false }),
  ...spellings(" ~ null Null NULL", { type: "null", value: null }),
  ...spellings(".nan .NaN .NAN", { type: "float", value: NaN }),
  ...spellings(".inf .Inf .INF +.inf +.Inf +.INF", { type: "float", value: Infinity }),
  ...spellings("-.inf -.Inf -.INF", { type: "float", value: -Infinity }),
]);

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;
export const INT64_LIMIT = 2n ** 63n;

function integer(text: string): bigint | undefined {
  // A sign may follow `0b`, too.
  const [, sign, digits] = INTEGER.exec(text.replace(/^0b([-+])/, (_, inner: string) => `${inner}0b`)) ?? [];
  if (!digits || digits.replace(/^0[xob]?0*/i, "").length > 64) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const limit = { "-": INT64_LIMIT + 1n, "+": INT64_LIMIT }[sign!] ?? 2n * INT64_LIMIT;
  return size >= limit ? undefined : sign === "-" ? -size : size;
}

/** Of a scalar without quotes. */
export function resolvePlain(text: string): Resolved {
  const word = WORDS.get(text);
  if (word) return word;
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return { type: "str", value: text };
  const bare = text.replaceAll("_", "");
  const whole = integer(bare);
  if (whole !== undefined) return { type: "int", value: Number.isSafeInteger(Number(whole)) ? Number(whole) : whole };
  return FLOAT.test(bare) && isFinite(+bare) ? { type: "float", value: +bare } : { type: "str", value: text };
}

/** As Go prints the shortest form of a 32-bit float. */
function floatKey(value: number): string {
  const single = Math.fround(value);
  if (!isFinite(single)) return isNaN(single) ? ".nan" : single > 0 ? ".inf" : "-.inf";
  if (Object.is(single, -0)) return "-0";
  const forms = Array.from({ length: 9 }, (_, digits) => single.toExponential(digits));
  const shortest = forms.find((form) => Math.fround(+form) === single)!;
  const exponent = Number(shortest.split("e")[1]);
  return exponent < -4 || exponent > 5
    ? shortest.replace(/e([-+])(\d)$/, (_, sign: string, digit: string) => `e${sign}0${digit}`)
    : String(+shortest);
}

/** JSON's keys are text. Nothing, for one that Kubernetes refuses. */
export function keyOf({ type, value }: Resolved): string | undefined {
  if (value === null || (typeof value === "bigint" && value >= INT64_LIMIT)) return undefined;
  return type === "float" ? floatKey(value as number) : String(value);
}
