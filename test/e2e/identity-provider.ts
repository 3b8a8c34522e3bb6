// identity-provider.ts FILE: an OIDC issuer and an authorization webhook, on the lab's bridge.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";

const { url, tls, jwk } = JSON.parse(readFileSync(process.argv[2], "utf8"));

const ANSWERS = {
  "/.well-known/openid-configuration": () => ({ issuer: url, jwks_uri: `${url}/keys` }),
  "/keys": () => ({ keys: [jwk] }),
  "/authorize": async (request) => {
    const review = await json(request);
    return { ...review, status: { allowed: review.spec.resourceAttributes?.resource === "services" } };
  },
};

createServer(tls, async (request, response) => {
  const answer = await ANSWERS[new URL(request.url, url).pathname](request);
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
}).listen(new URL(url).port, new URL(url).hostname);
