// mirror.ts DIRECTORY...: serves release files over HTTP, and images by the pull half of the OCI distribution API.
import { createReadStream, existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { createServer, type OutgoingHttpHeaders } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { GATEWAY, MIRROR_PORT, REGISTRY_PORT } from "./addresses";

interface Resource {
  file: string;
  headers?: OutgoingHttpHeaders;
}

/** In the first directory that has it. */
function find(...path: string[]): string {
  return (
    process.argv
      .slice(2)
      .map((directory) => join(directory, ...path))
      .find(existsSync) ?? ""
  );
}

function serve(port: number, locate: (path: string) => Promise<Resource>): void {
  createServer(async (request, response) => {
    console.log(request.socket.remoteAddress, request.method, request.url);
    try {
      const { file, headers } = await locate(new URL(request.url ?? "", "http://lab").pathname);
      response.writeHead(200, { ...headers, "content-length": (await stat(file)).size });
      await pipeline(request.method === "HEAD" ? [] : createReadStream(file), response);
    } catch {
      if (!response.headersSent) response.writeHead(404).end();
    }
  }).listen(port, GATEWAY);
}

serve(MIRROR_PORT, async (path) => ({ file: path === "/empty" ? "/dev/null" : find(path) }));

serve(REGISTRY_PORT, async (path) => {
  const [, name, kind, reference = ""] = /^\/v2\/(.+)\/(manifests|blobs)\/([^/]+)$/.exec(path) ?? [];
  const digest = reference.startsWith("sha256:")
    ? reference
    : await readFile(find("tags", `${name}:${reference}`), "utf8");
  const file = find("blobs", digest);
  const type = kind === "manifests" ? JSON.parse(await readFile(file, "utf8")).mediaType : "application/octet-stream";
  return { file, headers: { "content-type": type, "docker-content-digest": digest } };
});
