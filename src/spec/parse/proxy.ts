import { list, matching, object, type Parser, refine, trimmed } from "./combinators";

/** Written out anew, so that curl and Go read the same login from it. */
const proxyUrl = refine(trimmed, (value, place) => {
  const whole = value.includes("://") ? value : `http://${value}`;
  const url = URL.canParse(whole) && new URL(whole);
  if (
    !url ||
    !/^https?:$/.test(url.protocol) ||
    url.pathname !== "/" ||
    url.search ||
    url.hash ||
    /%(?![\da-f]{2})/i.test(url.href)
  )
    return place.refuse("must be a URL such as http://proxy:3128, with any / ? # or % in its password percent-encoded");
  // Without a port, curl would try 1080.
  const port = url.port ? "" : url.protocol === "http:" ? ":80" : ":443";
  return url.href.slice(0, -1) + port;
});

const exception = matching(
  /^(\*|[\w.:/-]+)$/,
  "a domain, an address or a range",
  // Only Go knows `*.example.com`.
  refine(trimmed, (value) => value.replace(/^\*\./, ".")),
);

/** Also takes the text of a NO_PROXY variable. */
const noProxy: Parser<string[]> = (value, place) =>
  list(exception)(typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value, place);

export const proxySchema = object({ http: proxyUrl, https: proxyUrl, noProxy });
