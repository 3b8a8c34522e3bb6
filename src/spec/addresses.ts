import { isIP, isIPv4, isIPv6 } from "node:net";
import { fromByteArray, IPv4, IPv6, parse, parseCIDR } from "ipaddr.js";
import { list, matching, type Parser, refine, trimmed } from "./parse/combinators";

export const API_PORT = 6443;

const LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";
export const DNS_NAME = `${LABEL}(\\.${LABEL})*`;

const lowercase = refine(trimmed, (value) => value.toLowerCase());

export const dnsName: Parser<string> = matching(
  new RegExp(`^(?=.{1,253}$)${DNS_NAME}$`),
  "a DNS name, such as cluster.local",
  refine(lowercase, (value) => value.replace(/\.$/, "")),
);

export type Family = "IPv4" | "IPv6";

/** Of an address or a range. */
export function familyOf(text: string): Family {
  return text.includes(":") ? "IPv6" : "IPv4";
}

export function withPort(host: string, port: number): string {
  return isIPv6(host) ? `[${host}]:${port}` : `${host}:${port}`;
}

const isAddress = (text: string): boolean => isIP(text) > 0 && !text.includes("%");

/** As Go writes it, since hosts compare addresses as text. */
const canonical = (address: IPv4 | IPv6): string =>
  address instanceof IPv6 ? address.toRFC5952String() : address.toString();

const UNUSABLE = ["unspecified", "loopback", "multicast", "broadcast", "ipv4Mapped"];

export const nodeAddress: Parser<string> = refine(trimmed, (value, place) => {
  if (!isAddress(value)) {
    return place.refuse(
      "must be an IPv4 or IPv6 address, with no prefix length, port, zone or leading zeros; a name to log in to goes in ssh.host",
    );
  }
  const address = parse(value);
  return UNUSABLE.includes(address.range()) || (isIPv6(value) && address.range() === "linkLocal")
    ? place.refuse("must be an address by which other hosts can reach this one")
    : canonical(address);
});

export const certificateName: Parser<string> = refine(lowercase, (value, place) => {
  if (isIPv6(value) && !value.includes("%")) return IPv6.parse(value).toRFC5952String();
  const name = value.replace(/\.$/, "");
  const isName = /^[\d.]+$/.test(name) ? isIPv4(name) : new RegExp(`^(?=.{1,253}$)(\\*\\.)?${DNS_NAME}$`).test(name);
  return isName ? name : place.refuse("must be a DNS name or an IP address, with no scheme or port");
});

export interface Endpoint {
  host: string;
  port: number;
}

export const endpoint: Parser<Endpoint> = refine(lowercase, (value, place) => {
  const typed = isIPv6(value) ? `[${value}]` : value;
  const [, inBrackets, host = "", port] = /^(?:https:\/\/)?(?:\[(.+)\]|([^:/]+?)\.?)(?::(\d+))?\/?$/.exec(typed) ?? [];
  const isName = /^[\d.]+$/.test(host) ? isIPv4(host) : new RegExp(`^${DNS_NAME}$`).test(host);
  // A URL with no port means 443, as it does everywhere else.
  const number = Number(port ?? (value.startsWith("https://") ? 443 : API_PORT));
  if (!(inBrackets ? isIPv6(inBrackets) && isAddress(inBrackets) : isName) || number < 1 || number > 65535)
    return place.refuse("must be a DNS name or an IP address, with an optional :port");
  return { host: inBrackets ? canonical(parse(inBrackets)) : host, port: number };
});

type PrefixLimits = Record<Family, [shortest: number, longest: number]>;

export function range(limits: PrefixLimits): Parser<string> {
  return refine(trimmed, (value, place) => {
    const [, address = "", length = ""] = /^(.*)\/(\d{1,3})$/.exec(value) ?? [];
    if (!isAddress(address)) return place.refuse("must be a range, such as 10.244.0.0/16 or fd00:10:244::/56");
    const [shortest, longest] = limits[familyOf(address)];
    if (+length < shortest || +length > longest) return place.refuse(`must be from /${shortest} to /${longest}`);
    const first = canonical(parse(address));
    const isFirst = addressIn(`${address}/${+length}`, 0) === first;
    return isFirst ? `${first}/${+length}` : place.refuse("has host bits set; give the first address of the range");
  });
}

/** One range, or one of each family. */
export function ranges(limits: PrefixLimits): Parser<string[]> {
  return refine(list(range(limits)), (values, place) =>
    (values.length > 0 && new Set(values.map(familyOf)).size === values.length) || !place.isSettled()
      ? values
      : place.refuse("must hold one range, or one of each IP family"),
  );
}

export function prefixLength(range: string): number {
  return parseCIDR(range)[1];
}

export function lastByteOf(address: string): number {
  return parse(address).toByteArray().at(-1)!;
}

/** Its first and last address, as hexadecimal digits that compare as text. */
export function boundsOf(range: string): string[] {
  const family = familyOf(range) === "IPv6" ? IPv6 : IPv4;
  return [family.networkAddressFromCIDR(range), family.broadcastAddressFromCIDR(range)].map((address) =>
    Buffer.from(address.toByteArray()).toString("hex"),
  );
}

export function contains(range: string, address: string): boolean {
  return familyOf(range) === familyOf(address) && parse(address).match(parseCIDR(range));
}

export function overlap(first: string, second: string): boolean {
  return contains(first, addressIn(second, 0)) || contains(second, addressIn(first, 0));
}

/** For offsets that stay within the last byte. */
export function addressIn(range: string, offset: number): string {
  const bytes = (familyOf(range) === "IPv6" ? IPv6 : IPv4).networkAddressFromCIDR(range).toByteArray();
  return canonical(fromByteArray(bytes.with(-1, bytes.at(-1)! + offset)));
}
