// Which key encrypts what. Only etcd knows, since an object keeps its key after its resource has left the list.

export interface Encrypted {
  key: string;
  /** Its key in etcd. */
  path: string;
}

/** From the answer to `encrypted`. */
export function encryptedIn(stdout: string): Encrypted[] {
  return [...stdout.matchAll(/^(\S+) (.*)$/gm)].map(([, key, path]) => ({ key: key!, path: path! }));
}

const RENAMED: Record<string, string> = {
  minions: "nodes",
  controllers: "replicationcontrollers",
  ingress: "ingresses",
};

/** As kubectl names it. The API server's own records have none, and it rewrites them within minutes. */
export function resourceAt(path: string): string | undefined {
  const [, , first = "", second = ""] = path.split("/");
  if (["masterleases", "peerserverleases", "ranges"].includes(first)) return undefined;
  if (first === "services") return second === "specs" ? first : second;
  return first.includes(".") ? `${second}.${first}` : (RENAMED[first] ?? first);
}
