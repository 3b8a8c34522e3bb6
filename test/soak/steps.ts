// Which edits and faults follow from a seed. Nothing here touches a host.
import fc from "fast-check";
import { hostNames } from "../../lab/stack";
import { KEYRING_OPTIONS } from "../../src/spec/resolve/keyrings";
import { merge } from "../../src/spec/resolve/merge";
import { CRASHING_FLANNEL, HARMFUL_EDITS, workload } from "../e2e/harmful-edits";

/** With one, each of its restarts takes the API away. */
const IS_SINGLE = process.env.SOAK_CONTROL_PLANES === "1";

export const HOSTS = hostNames(IS_SINGLE ? 1 : 4, 3);
export const START = { names: hostNames(IS_SINGLE ? 1 : 3, 2), args: {}, rotations: {} };

/** It makes the steady writes, so it stays. */
const CLIENT = "w-1";

const setting = (title, change) => (program, roll) => ({
  title,
  next: { ...program, args: merge(program.args, change(roll)) },
});
const pick = (choices, roll) => choices[roll % choices.length];

function membership(prefix, fewest) {
  return (program, roll) => {
    const [present, absent] = [true, false].map((isIn) =>
      HOSTS.filter((name) => name.startsWith(prefix) && program.names.includes(name) === isIn),
    );
    const leaves = absent.length === 0 || (present.length > fewest && roll % 4 < 2);
    const name = pick(leaves ? present.filter((each) => each !== CLIENT) : absent, roll >> 2);
    const names = HOSTS.filter((each) => program.names.includes(each) !== (each === name));
    return { title: `${name} ${leaves ? "leaves" : "joins"}`, next: { ...program, names } };
  };
}

/** One that is under way is more likely to go on. */
function rotation(program, roll) {
  const underWay = Object.keys(program.rotations).filter((option) => program.rotations[option] % 3 > 0);
  const option = pick(underWay.length > 0 && roll % 4 > 0 ? underWay : Object.values(KEYRING_OPTIONS), roll >> 2);
  const count = program.rotations[option] ?? 0;
  return {
    title: `${option}: a key is ${["added", "activated", "removed"][count % 3]}`,
    next: { ...program, rotations: { ...program.rotations, [option]: count + 1 } },
  };
}

export function argsOf({ args, rotations }) {
  const keyrings = Object.entries(rotations).map(([option, count]) => {
    const [old, next] = [0, 1].map((ahead) =>
      count < 3 && !ahead ? "initial" : `key-${Math.floor(count / 3) + ahead}`,
    );
    const keyring = { keys: { [old]: {}, ...(count % 3 > 0 && { [next]: {} }) }, active: count % 3 === 2 ? next : old };
    const [argument, field] = option.split(".");
    return { [argument]: { [field]: keyring } };
  });
  return merge(args, ...keyrings);
}

const GOOD = [
  setting("a kubelet setting", (roll) => ({ kubelet: { config: { maxPods: 100 + (roll % 100) } } })),
  setting("an API-server flag", (roll) => ({ apiServer: { flags: { "audit-log-maxage": 30 + (roll % 100) } } })),
  setting("an etcd flag", (roll) => ({ etcd: { flags: { "snapshot-count": 10000 + (roll % 100) } } })),
  membership("w-", 1),
  setting("a kube-proxy setting", (roll) => ({
    network: { kubeProxy: { config: { configSyncPeriod: `${600 + (roll % 100)}s` } } },
  })),
  setting("a workload in manifests", (roll) => ({
    manifests: {
      shop: workload("Deployment", "shop", { nodeName: CLIENT }, { env: [{ name: "ROLL", value: `${roll}` }] }),
    },
  })),
  ...(IS_SINGLE ? [] : [membership("cp-", 3), membership("cp-", 3)]),
  rotation,
  rotation,
  rotation,
];

const HARMFUL = ["room for one pod on a control plane", "an API server that denies all", "a webhook with no backend"];

/** These pass validation. The first two stop their component, and the rest leave it running. */
const BAD = [
  setting("a bad kubelet setting", () => ({ kubelet: { config: { imageGCLowThresholdPercent: 101 } } })),
  setting("a bad etcd flag", () => ({ etcd: { flags: { "heartbeat-interval": 900 } } })),
  setting("a flannel that crashes", () => CRASHING_FLANNEL),
  ...HARMFUL.map((title) => setting(title, () => HARMFUL_EDITS[title][0])),
];

/** A fault strikes `seconds` into the first `up`. A bad edit fails, and is taken back. */
export function stepsFor(seed, count) {
  const roll = fc.noBias(fc.nat());
  const rolls = fc.sample(fc.tuple(roll, roll, roll, roll, roll), { seed, numRuns: count });
  let program = START;
  return rolls.map(([which, detail, fault, victim, delay]) => {
    const edit = pick([...GOOD, ...BAD], which);
    const { title, next } = edit(program, detail);
    const isBad = BAD.includes(edit);
    const kind = pick([undefined, undefined, undefined, "killed Pulumi", "cut link", "killed host"], fault);
    const victims = [...new Set([...program.names, ...next.names])].filter((name) => name !== CLIENT);
    if (!isBad) program = next;
    const strike = kind && { kind, host: pick(victims, victim), seconds: 5 + (delay % 35) };
    return { title, isBad, attempted: next, result: program, fault: strike };
  });
}
