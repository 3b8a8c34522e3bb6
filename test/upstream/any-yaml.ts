// YAML as people write it, and as they should not.
import fc from "fast-check";

const WORDS =
  `y n Y yes No ON off oN true True tRUE false null Null nULL ~ = << . .. - + _ e1 1e3 1E3 1e 1.e3 .e3 .5 .5_5 ._5 5. -.5 +.5e-3
  0 -0 -0.0 00 007 08 09.5 0o17 0O17 0o8 0x1F 0X1f 0x -0x10 0x_f 0b101 0B1 0b-1 -0b11 0b2 1_000 _1 1__0 1_.5 1:30 190:20:30.15
  1234567890123456789 9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809
  18446744073709551615 18446744073709551616 +9223372036854775808 0xffffffffffffffff 1e21 1e19 1e6 123456.7 1234567.0 0.0001 0.00001 0.1 1.10
  3.14159265358979 1e39 1e999 1e-999 .inf -.INF .nan .Nan 2001-12-14 2001-12-14T21:59:43Z 1.2.3 10.0.0.1 500m aGk= 5%
  __proto__ constructor é 😀`.split(/\s+/);

const numberish = fc.string({ unit: fc.constantFrom(..."0011789_.+-eExob"), minLength: 1, maxLength: 7 });
const word = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...WORDS) }, numberish).filter((text) => text !== "-");

const seldom = (...texts) => fc.oneof({ weight: 12, arbitrary: fc.constant("") }, fc.constantFrom(...texts));
const tag = seldom("!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!timestamp ", "! ", "!own ");
const collectionTag = seldom("!!set ", "!!omap ", "!!map ", "!own ");
const anchor = seldom("&a ", "&b ");

const escapes = fc.constantFrom(
  ...String.raw`"\x41\u00e9\U0001F600" "\0\a\e\N\_\L\P\ " 'it''s' "a\tb" ""`.split(/(?<=['"]) /),
);
const quoted = word.chain((text) => fc.constantFrom(`'${text}'`, `"${text}"`));
const scalar = fc
  .tuple(anchor, tag, fc.oneof({ weight: 6, arbitrary: word }, quoted, escapes))
  .map((parts) => parts.join(""));
const alias = fc.constantFrom("*a ", "*b ", "*list ");

const { flow } = fc.letrec((tie) => {
  const map = fc.array(tie("pair"), { maxLength: 3 }).map((pairs) => `{${pairs.join(", ")}}`);
  const list = fc.array(tie("flow"), { maxLength: 3 }).map((items) => `[${items.join(", ")}]`);
  const collection = fc.tuple(anchor, collectionTag, fc.oneof(map, list)).map((parts) => parts.join(""));
  const merge = fc
    .constantFrom("*a ", "*b ", "[*a , *b ]", "[*b , {k: 3}]", "{k: 4}", "*list ")
    .map((text) => `<< : ${text}`);
  return {
    flow: fc.oneof({ maxDepth: 3 }, { weight: 6, arbitrary: scalar }, alias, { weight: 3, arbitrary: collection }),
    pair: fc.oneof(
      {
        weight: 3,
        arbitrary: fc.tuple(fc.constantFrom("k", "l", "'<<'"), tie("flow")).map((parts) => parts.join(" : ")),
      },
      merge,
    ),
  };
});

const lines = fc.array(fc.constantFrom("one", "two ", "", " deeper", "# no comment", "\ttab"), { maxLength: 4 });
const indented = (first) => lines.map((rest) => [first, ...rest].map((line) => line && `    ${line}`).join("\n"));
const block = fc
  .tuple(fc.constantFrom("|", "|-", "|+", ">", ">-", ">+", "|2"), indented("first"))
  .map((parts) => parts.join("\n"));
const folded = fc.constantFrom(
  "one\n    two\n\n    three",
  '"one \\\n    two\n\n    three"',
  "'one\n    two'",
  "",
  "!!str",
);

/** Two keys that only JSON makes equal have no fixed order in Kubernetes, so a map has one such key at most. */
const keyed = scalar.map((key) => `{${key} : v}`);

/** An object whose `spec` is anything. */
export const anyObject = fc
  .tuple(
    fc.oneof({ weight: 5, arbitrary: flow }, { weight: 2, arbitrary: keyed }, block, folded),
    fc.constantFrom("\n", "\n", "\r\n"),
    fc.boolean(),
  )
  .map(([value, lineEnd, hasLast]) => (name) => {
    const anchors = "  a: &a {k: 1, l: 1}\n  b: &b {k: 2, m: 2}\n  list: &list [{k: 5}]";
    const text = `apiVersion: example.com/v1\nkind: Note\nmetadata: {name: ${name}}\nspec:\n${anchors}\n  it: ${value}`;
    return `${text}${hasLast ? "\n" : ""}`.replaceAll("\n", lineEnd);
  });
