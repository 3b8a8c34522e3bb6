import { gunzipSync } from "node:zlib";

/** The user data and the compressed data in a payload, in base64 as they stand there. */
export function packedIn(text) {
  const scripts = [...text.matchAll(/"data":\{"script":"([^"]+)/g)].map(([, data]) => data);
  const packed = [...text.matchAll(/^packed_data='?([\w+/=]+)/gm)].map(([, data]) => data);
  return { scripts, packed };
}

/** A payload, with all that is packed or encoded in it. */
export function unpacked(text) {
  const { scripts, packed } = packedIn(text);
  const inside = packed.map((data) => gunzipSync(Buffer.from(data, "base64")));
  return [text, ...inside, ...scripts.map((data) => unpacked(atob(data)))].join("\n");
}
