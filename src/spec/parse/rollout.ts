import { Drain } from "../../args";
import { boolean, integer, list, matching, object, oneOf, type Parser, refine } from "./combinators";
import { script } from "./script";

export const timeoutSeconds: Parser<number> = integer(5, 86400);

/** In the forms that kubectl takes and prints. */
const workload = refine(
  matching(
    /^(deploy(ments?)?|ds|daemonsets?|sts|statefulsets?)(\.apps)?\/([a-z0-9-]+\/)?[a-z0-9][a-z0-9.-]*$/i,
    "a Deployment, DaemonSet or StatefulSet as Kind/namespace/name, such as Deployment/shop/web",
  ),
  (name) => name.toLowerCase(),
);

export const rolloutSchema = object({
  timeoutSeconds,
  maxUnavailable: matching(/^([1-9]\d{0,3}|([1-9]\d?|100) ?%)$/, 'a number from 1, or a share from "1%" to "100%"'),
  drain: oneOf(Object.values(Drain)),
  drainTimeoutSeconds: timeoutSeconds,
  deleteUnmanagedPods: boolean,
  deleteEmptyDirData: boolean,
  soakSeconds: integer(0, 86400),
  readyWorkloads: list(workload),
  checkScript: script,
  checkTimeoutSeconds: timeoutSeconds,
});
