// Reads YAML and JSON as kubectl does. The library parses the syntax, and what it all means is decided here.
import { isUtf8 } from "node:buffer";
import * as yaml from "yaml";
import { INT64_LIMIT, keyOf, type Resolved, resolvePlain } from "./scalars";

/** Its message quotes nothing, as the text may be a secret. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

const TAG = "tag:yaml.org,2002:";
const TYPED = ["int", "float", "bool", "null"];
const DATE = /^\d{4}-\d\d?-\d\d?([Tt ]\d|$)/;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** About the size of the JSON that all of a text's aliases may stand for. */
const MAX_ALIASED = 16 << 20;

interface Value {
  value: unknown;
  size: number;
  /** Absent for a list or a map. */
  type?: Resolved["type"];
}

class Reader {
  /** An anchor has no value while its node is being read. */
  private readonly anchors = new Map<string, { read?: Value }>();
  private aliased = 0;

  constructor(private readonly lines: yaml.LineCounter) {}

  document({ contents, errors: [error] }: yaml.Document.Parsed): unknown {
    if (error)
      throw new YamlError(error.code.toLowerCase().replaceAll("_", " "), this.lines.linePos(error.pos[0]).line);
    this.anchors.clear();
    return this.node(contents).value;
  }

  private refuse(node: yaml.ParsedNode, message: string): never {
    throw new YamlError(message, this.lines.linePos(node.range[0]).line);
  }

  private node(node: yaml.ParsedNode | null): Value {
    if (!node) return { type: "null", value: null, size: 4 };
    if (yaml.isAlias(node)) return this.alias(node);
    const anchor: { read?: Value } = {};
    if (node.anchor) this.anchors.set(node.anchor, anchor);
    if (yaml.isScalar(node)) return (anchor.read = { ...this.scalar(node), size: String(node.value).length + 4 });
    return (anchor.read = yaml.isSeq(node) ? this.list(node) : this.map(node));
  }

  private alias(node: yaml.Alias.Parsed): Value {
    const anchor = this.anchors.get(node.source) ?? this.refuse(node, "an alias with no anchor");
    const read = anchor.read ?? this.refuse(node, "an alias within its own anchor");
    this.aliased += read.size;
    return this.aliased > MAX_ALIASED ? this.refuse(node, "aliases that stand for over 16 MiB") : read;
  }

  private scalar(node: yaml.Scalar.Parsed): Resolved {
    const text = String(node.value ?? "");
    const tag = node.tag?.startsWith(TAG) ? node.tag.slice(TAG.length) : "";
    if (tag === "binary") return { type: "str", value: this.binary(node, text.replace(/[\r\n]/g, "")) };
    if (tag === "timestamp" && !DATE.test(text)) this.refuse(node, "a value that does not fit its tag");
    if (!TYPED.includes(tag))
      return !node.tag && node.type === "PLAIN" ? resolvePlain(text) : { type: "str", value: text };
    const { type, value } = resolvePlain(text);
    if (tag === "float" && type === "int" && (value as number) < INT64_LIMIT)
      return { type: tag, value: Number(value) };
    return type === tag ? { type, value } : this.refuse(node, "a value that does not fit its tag");
  }

  private binary(node: yaml.ParsedNode, base64: string): string {
    const bytes = Buffer.from(base64, "base64");
    const isText = BASE64.test(base64) && base64.length % 4 === 0 && isUtf8(bytes);
    return isText ? bytes.toString() : this.refuse(node, "a !!binary that is not text in base64");
  }

  /** JSON has no infinity, and Kubernetes reads a number past 63 bits as a float. */
  private entry(node: yaml.ParsedNode | null): Value {
    const { value, size } = this.node(node);
    if (typeof value === "number" && !isFinite(value)) this.refuse(node!, "a number that is not finite");
    return { value: typeof value === "bigint" && value >= INT64_LIMIT ? Number(value) : value === 0 ? 0 : value, size };
  }

  private list({ items }: yaml.YAMLSeq.Parsed): Value {
    const entries = items.map((item) => this.entry(item as yaml.ParsedNode));
    return { value: entries.map(({ value }) => value), size: entries.reduce((sum, { size }) => sum + size, 4) };
  }

  /** Whatever comes later wins, be it a key or a merge. */
  private map(node: yaml.YAMLMap.Parsed): Value {
    const entries = new Map<string, unknown>();
    let size = 4;
    for (const pair of node.items) {
      const [key, entry] = [this.node(pair.key), this.entry(pair.value)];
      size += key.size + entry.size;
      if (isMergeKey(pair.key)) {
        for (const [name, value] of this.merged(pair.key, pair.value, entry.value)) entries.set(name, value);
      } else {
        const name = key.type && keyOf(key as Resolved);
        entries.set(name ?? this.refuse(pair.key ?? node, "a key that cannot be text"), entry.value);
      }
    }
    return { value: Object.fromEntries(entries), size };
  }

  private merged(key: yaml.ParsedNode, node: yaml.ParsedNode | null, value: unknown): [string, unknown][] {
    const maps = yaml.isSeq(node) ? (value as unknown[]).toReversed() : [value];
    const isMap = (each: unknown): each is object => typeof each === "object" && each !== null && !Array.isArray(each);
    return maps.every(isMap) ? maps.flatMap(Object.entries) : this.refuse(key, "a merge of what is no map");
  }
}

function isMergeKey(key: yaml.ParsedNode | null): boolean {
  if (!yaml.isScalar(key) || key.value !== "<<") return false;
  return key.tag ? ["!", `${TAG}merge`].includes(key.tag) : key.type === "PLAIN";
}

/** As YAML documents, if it is one JSON object or several in a row. */
function fromJson(text: string): string | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  const objects = text.split(/(?<=\})[ \t\r]*\n\s*(?=\{)/);
  try {
    for (const object of objects) JSON.parse(object);
    return objects.join("\n---\n").replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

/** With the line breaks that Kubernetes knows, and the library does not. */
function withPlainBreaks(text: string): string {
  const separator = text.search(/[\u2028\u2029]/);
  if (separator >= 0)
    throw new YamlError("an invisible Unicode line separator", text.slice(0, separator).split("\n").length);
  return text.replace(/\r\n?|\u0085/g, "\n").replace(/(?<!\n)$/, "\n");
}

/** Each document's value. Aliases share theirs, so none may be changed. */
export function readYaml(source: string): unknown[] {
  const text = source.replace(/^\uFEFF/, "");
  const lineCounter = new yaml.LineCounter();
  const options = { schema: "failsafe", resolveKnownTags: false, merge: false, uniqueKeys: false, prettyErrors: false };
  const documents = yaml.parseAllDocuments(fromJson(text) ?? withPlainBreaks(text), { ...options, lineCounter });
  const reader = new Reader(lineCounter);
  return documents.map((document) => reader.document(document));
}
