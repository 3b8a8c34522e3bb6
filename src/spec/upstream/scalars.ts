const DURATION = /^[-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/;
const QUANTITY = /^[-+]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

export function isScalar(type: string): boolean {
  return /^(u?int\d*|string|boolean|number|scalar|duration|quantity)$/.test(type);
}

function integerProblem(value: unknown, unsigned: boolean, bits: number): string | undefined {
  if (typeof value !== "bigint" && (typeof value !== "number" || !Number.isInteger(value)))
    return "must be a whole number, without quotes";
  const whole = 2n ** BigInt(unsigned ? bits : bits - 1) - 1n;
  // A larger number has lost digits.
  const most = typeof value === "number" && whole > Number.MAX_SAFE_INTEGER ? BigInt(Number.MAX_SAFE_INTEGER) : whole;
  const least = unsigned ? 0n : -most - 1n;
  return value < least || value > most ? `must be from ${least} to ${most}` : undefined;
}

/** Why a value is not of a Go type that holds no other, if it is not. */
export function scalarProblem(value: unknown, type: string): string | undefined {
  const [integer, unsigned, bits] = /^(u?)int(\d*)$/.exec(type) ?? [];
  if (integer) return integerProblem(value, Boolean(unsigned), Number(bits || 64));
  const isText = typeof value === "string";
  const isNumber = typeof value === "number" || typeof value === "bigint";
  const rules: Record<string, [boolean, string]> = {
    string: [isText, "text; put a number or a boolean in quotes"],
    boolean: [typeof value === "boolean", "true or false, without quotes"],
    number: [isNumber, "a number, without quotes"],
    scalar: [isText || isNumber, "text or a number"],
    duration: [isText && DURATION.test(value), "a duration with its unit, such as 30s, 5m or 1h30m"],
    quantity: [isNumber || (isText && QUANTITY.test(value)), "a quantity, such as 500m or 256Mi"],
  };
  const [isValid, expectation] = rules[type]!;
  return isValid ? undefined : `must be ${expectation}`;
}

/** The same for a flag's text, by the flag's Go type. Types with a syntax of their own are left to the component. */
export function flagProblem(value: string, type: string): string | undefined {
  if (type === "bool")
    return /^([01tfTF]|[Tt]rue|TRUE|[Ff]alse|FALSE)$/.test(value) ? undefined : "must be true or false";
  if (type === "duration") return scalarProblem(value, type);
  if (/^float\d+$/.test(type))
    return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(value) ? undefined : "must be a number";
  if (!/^(u?int\d*|Level)$/.test(type)) return undefined;
  return /^[-+]?\d+$/.test(value) ? scalarProblem(+value, type.replace("Level", "uint32")) : "must be a whole number";
}

/** Whether a second value would silently take the place of the first. */
export function takesOneValue(flagType: string): boolean {
  return /^(bool|duration|string|ip|Level|float\d+|u?int\d*)$/.test(flagType);
}
