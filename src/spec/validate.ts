import type { ArgumentPath } from "./argument-patterns";
import { checkAdoption } from "./checks/adoption";
import { checkClusterDns } from "./checks/cluster-dns";
import { checkContainerd } from "./checks/containerd";
import { checkApiServer, checkEtcdFlags, checkFileFlags, checkKms } from "./checks/control-plane";
import { checkHosts } from "./checks/host";
import { checkServiceFiles } from "./checks/host-service";
import { checkManifests } from "./checks/manifests";
import { checkFamilies, checkFlannel, checkMasks, checkRanges, checkRepeats, checkVirtualIp } from "./checks/network";
import {
  checkHostsDiffer,
  checkNodes,
  checkPools,
  checkPoolSizes,
  checkRestore,
  checkStates,
  checkWorkers,
} from "./checks/nodes";
import { checkPoolVersions } from "./checks/pool-versions";
import { checkSecrets, checkServiceSecrets, pathsOf } from "./checks/secrets";
import { warningsFor } from "./checks/warnings";
import { type ClusterInput, clusterSchema, type PkiInput, pkiSchema, underVersionOf } from "./parse/cluster";
import { Place, type Problem } from "./parse/combinators";
import { type HostServiceInput, hostServiceSchema } from "./parse/host-service";
import { secretLeaves } from "./secrets/leaves";

export interface Validated<T> {
  value: T;
  problems: Problem[];
  warnings: string[];
  plainPaths: Set<string>;
}

const CHECKS: ((input: ClusterInput, root: Place) => void)[] = [
  ...[checkNodes, checkHostsDiffer, checkPools, checkPoolSizes, checkWorkers, checkRanges, checkMasks, checkFamilies],
  ...[
    checkRepeats,
    checkFlannel,
    checkVirtualIp,
    checkClusterDns,
    checkContainerd,
    checkEtcdFlags,
    checkKms,
    checkAdoption,
  ],
  ...[checkHosts, checkFileFlags, checkApiServer, checkManifests, checkPoolVersions, checkRestore, checkStates],
];

export function conclude<T>(value: T, root: Place): Validated<T> {
  // A mistake that nodes inherit is found once for each.
  const problems = [...new Map(root.problems.map((problem) => [JSON.stringify(problem), problem])).values()];
  return { value, problems, warnings: [], plainPaths: root.plainPaths };
}

/** `marks` are the places in `args` that were secret Outputs. */
export function validateCluster(args: unknown, marks: ArgumentPath[] = []): Validated<ClusterInput> {
  const root = underVersionOf(args, new Place());
  const value = clusterSchema(args ?? {}, root) ?? {};
  for (const check of CHECKS) check(value, root);
  const leaves = secretLeaves(args, marks);
  checkSecrets(value, leaves, root);
  Object.assign(value, pathsOf(leaves));
  return { ...conclude(value, root), warnings: root.problems.length > 0 ? [] : warningsFor(value, root) };
}

export function validatePki(args: unknown): Validated<PkiInput> {
  const root = new Place();
  const value = pkiSchema(args ?? {}, root) ?? {};
  checkNodes(value, root);
  return conclude(value, root);
}

export function validateHostService(args: unknown, marks: ArgumentPath[] = []): Validated<HostServiceInput> {
  const root = new Place();
  const leaves = secretLeaves(args, marks);
  const value = { ...hostServiceSchema(args, root), ...pathsOf(leaves) };
  checkServiceFiles(value, root);
  checkServiceSecrets(value, leaves, root);
  return conclude(value, root);
}
