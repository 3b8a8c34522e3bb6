import { CONTROL_PLANE_KEY } from "../../spec/resolve/node";

const onControlPlane = { matchExpressions: [{ key: CONTROL_PLANE_KEY, operator: "Exists" }] };

/** For a Deployment's pods. Control planes are the first to serve Services, and the least likely to come and go. */
export const NEAR_CONTROL_PLANES = {
  affinity: {
    nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: onControlPlane }] },
  },
  nodeSelector: { "kubernetes.io/os": "linux" },
  tolerations: [
    { key: "CriticalAddonsOnly", operator: "Exists" },
    { key: CONTROL_PLANE_KEY, operator: "Exists", effect: "NoSchedule" },
    // A cloud's controller may need DNS before it can lift this.
    { key: "node.cloudprovider.kubernetes.io/uninitialized", operator: "Exists", effect: "NoSchedule" },
  ],
};
