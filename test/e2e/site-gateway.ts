// site-gateway.ts FILE: a closed site's servers, on the lab's bridge. They serve the lab's files over TLS, its images to
// those who log in, and both through an HTTP proxy under names that hosts cannot resolve.
import { readFileSync } from "node:fs";
import { createServer as createPlainServer, request as forward } from "node:http";
import { createServer } from "node:https";
import { GATEWAY, MIRROR_PORT, REGISTRY_PORT } from "../../lab/addresses";

const { tls, registryTls, registryPort, proxyPort, login } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const BASIC = `Basic ${Buffer.from(login).toString("base64")}`;

function relay(request, response, port) {
  const upstream = forward({ host: GATEWAY, port, path: request.url, method: request.method }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
  );
  upstream.end();
}

createServer(registryTls, (request, response) => {
  const { authorization } = request.headers;
  if (request.url.startsWith("/token") && authorization === BASIC) return response.end('{"token":"granted"}');
  if (authorization === "Bearer granted") return relay(request, response, REGISTRY_PORT);
  const challenge = `Bearer realm="https://${GATEWAY}:${registryPort}/token",service="site"`;
  response.writeHead(401, { "www-authenticate": challenge }).end();
}).listen(registryPort, GATEWAY);

const behindProxy = createServer(tls, (request, response) =>
  relay(request, response, request.url.startsWith("/v2/") ? REGISTRY_PORT : MIRROR_PORT),
);

createPlainServer((_, response) => response.writeHead(403).end())
  .on("connect", ({ url, headers }, socket) => {
    console.log("CONNECT", url);
    socket.on("error", () => {});
    if (headers["proxy-authorization"] !== BASIC) return socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    if (url !== "site.example:443") return socket.end("HTTP/1.1 403 Closed site\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    behindProxy.emit("connection", socket);
  })
  .listen(proxyPort, GATEWAY, () => console.log("ready"));
