// Which of a generation's files and binaries make which service restart, as `roll` decides it on the host.
import { basename, dirname } from "node:path/posix";
import { MANIFESTS } from "../spec/host-paths";
import { filesOf, type Generation } from "./generation";
import type { File, Link } from "./service";

export interface Trigger {
  action: "restart" | "reload";
  service: string;
  files: File[];
  /** All else that counts: the files' paths, modes and owners, and the binaries' digests. */
  details: unknown[];
}

export function triggersOf(generation: Generation): Trigger[] {
  const { services, downloads } = generation;
  const allFiles = filesOf(generation);
  const allLinks = services.flatMap(({ links = [] }) => links);
  const digestsOf = ({ download }: Link): unknown =>
    downloads.find(({ name }) => name === download)?.sources.map(({ sha256, url }) => sha256 ?? url);
  const trigger = (action: Trigger["action"], service: string, files: File[], links: Link[] = []): Trigger => ({
    action,
    service,
    files,
    details: [...files.map(({ path, mode, owner }) => [path, mode, owner]), ...links.map(digestsOf)],
  });
  const isManifest = ({ path }: File): boolean => dirname(path) === MANIFESTS;

  const ours = services
    .filter(({ kind }) => kind !== "check")
    .flatMap(({ name, reloadSignal, runsIn }) => {
      const causes = runsIn ? [name, runsIn] : [name];
      const affects = ({ restarts }: File | Link): boolean => restarts.some((service) => causes.includes(service));
      const files = allFiles.filter(affects);
      if (!reloadSignal) return [trigger("restart", name, files, allLinks.filter(affects))];
      const others = files.filter((file) => !isManifest(file));
      return [trigger("restart", name, files.filter(isManifest)), trigger("reload", name, others)];
    });
  const usersPods = allFiles.filter((file) => isManifest(file) && file.restarts.length === 0);
  return [...ours, ...usersPods.map((file) => trigger("restart", basename(file.path, ".yaml"), [file]))];
}
