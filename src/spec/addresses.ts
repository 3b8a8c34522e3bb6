import { isIPv4, isIPv6 } from "node:net";
import { IPv4, IPv6 } from "ipaddr.js";
import { list, matching, type Parser, refine, trimmed } from "./parser";

export const API_PORT = 6443;

const LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?";
export const DNS_NAME = `${LABEL}(\\.${LABEL})*`;

const lowercase = refine(trimmed, (value) => value.toLowerCase());

export const dnsName: Parser<string> = matching(
  new RegExp(`^(?=.{1,253}$)${DNS_NAME}$`),
  "a DNS name, such as cluster.local",
  refine(lowercase, (value) => value.replace(/\.$/, "")),
);

export const nodeAddress: Parser<string> = refine(trimmed, (value, place) => {
  if (isIPv6(value)) return place.refuse("must be the host's IPv4 address; an IPv6 one goes in secondaryAddress");
  if (!isIPv4(value)) {
    return place.refuse(
      "must be an IPv4 address, with no prefix length, port or leading zeros; a name to dial goes in ssh.host",
    );
  }
  const unusable = ["unspecified", "loopback", "multicast", "broadcast"].includes(IPv4.parse(value).range());
  return unusable ? place.refuse("must be an address by which other hosts can reach this one") : value;
});

export const secondaryAddress: Parser<string> = refine(trimmed, (value, place) => {
  if (!isIPv6(value) || value.includes("%")) {
    return place.refuse(
      "must be an IPv6 address with no prefix length or zone, as a node has one address of each family",
    );
  }
  const address = IPv6.parse(value);
  const unusable = ["unspecified", "loopback", "multicast", "linkLocal", "ipv4Mapped"].includes(address.range());
  return unusable
    ? place.refuse("must be an address by which other hosts can reach this one")
    : address.toRFC5952String();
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
  const [, host, port = API_PORT] = /^(?:https:\/\/)?([^:/]+?)\.?(?::(\d+))?\/?$/.exec(value) ?? [];
  const isHost = host && (/^[\d.]+$/.test(host) ? isIPv4(host) : new RegExp(`^${DNS_NAME}$`).test(host));
  if (!isHost || +port < 1 || +port > 65535)
    return place.refuse("must be a DNS name or IPv4 address, with an optional :port");
  // A URL with no port means 443, as it does everywhere else.
  return { host, port: value.startsWith("https://") && !/:\d+\/?$/.test(value) ? 443 : +port };
});

/** A list that holds one IPv4 range, whose prefix length is within the limits. */
export function ranges(shortest: number, longest: number): Parser<string[]> {
  const range = refine(trimmed, (value, place) => {
    const [, address = "", length = ""] = /^(.*)\/(\d{1,3})$/.exec(value) ?? [];
    if (isIPv6(address)) return place.refuse("IPv6 is not supported; give an IPv4 range");
    if (!isIPv4(address)) return place.refuse("must be an IPv4 range, such as 10.244.0.0/16");
    if (+length < shortest || +length > longest) return place.refuse(`must be from /${shortest} to /${longest}`);
    const isFirst = IPv4.networkAddressFromCIDR(value).toString() === address;
    return isFirst ? `${address}/${+length}` : place.refuse("has host bits set; give the first address of the range");
  });
  return refine(list(range), (values, place) =>
    values.length === 1 || !place.isSettled() ? values : place.refuse("must hold exactly one range"),
  );
}

export function prefixLength(range: string): number {
  return IPv4.parseCIDR(range)[1];
}

export function contains(range: string, address: string): boolean {
  return IPv4.parse(address).match(IPv4.parseCIDR(range));
}

export function overlap(first: string, second: string): boolean {
  return contains(first, addressIn(second, 0)) || contains(second, addressIn(first, 0));
}

/** For offsets that stay within the last octet. */
export function addressIn(range: string, offset: number): string {
  const { octets } = IPv4.networkAddressFromCIDR(range);
  return octets.map((octet, index) => (index === 3 ? octet + offset : octet)).join(".");
}
