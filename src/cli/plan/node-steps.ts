// A preview has a component for each control plane, and one for each pool. This makes a step for each node of them.
import { NodeState } from "../../args";
import { withOverrides } from "../../protocol/overrides";
import { NODE_TYPE, WORKERS_TYPE } from "../../protocol/resource-types";
import { OWN_FILES } from "../../protocol/serving-pair";
import { isMap } from "../../spec/parse/combinators";
import { valueAt } from "../../spec/parse/documents";
import { OWN } from "../../spec/validate-node-pool";
import { componentOfPool, parseUrn } from "../urn";
import type { Step } from "./preview";

type Inputs = Record<string, unknown>;

export interface NodeStep extends Pick<Step, "oldState" | "newState"> {
  /** `<component>/<node>` */
  name: string;
}

const typeOf = ({ urn }: Step): string | undefined => parseUrn(urn).types.at(-1);

/** By name. */
function nodesIn(step: Step, side: "oldState" | "newState"): [string, Inputs][] {
  const inputs = step.op === (side === "oldState" ? "create" : "delete") ? undefined : step[side]?.inputs;
  if (typeOf(step) === NODE_TYPE) return inputs?.host || inputs?.files ? [[parseUrn(step.urn).name, inputs]] : [];
  const { members, ...common } = inputs ?? {};
  return Object.entries(isMap(members) ? members : {}).map(([name, own]) => [
    `${componentOfPool(step.urn)}/${name}`,
    withOverrides(common, own) as Inputs,
  ]);
}

/** In format 1 a worker's files had its own name, addresses and credentials, where a pool's have stand-ins or nothing. */
function fromFormat1(name: string, old: Inputs, now: Inputs): Inputs {
  const { secondaryAddress, providerId } = now.host as Inputs;
  const addresses = (host: unknown): string =>
    [
      valueAt(host, "address"),
      ...(secondaryAddress ? [valueAt(host, "secondaryAddress") ?? secondaryAddress] : []),
    ].join();
  const standIns = (text: string): string =>
    text
      .replace(`--hostname-override=${name.split("/").at(-1)}`, `--hostname-override=${OWN.name}`)
      .replace(`--node-ip=${addresses(old.host)}`, `--node-ip=${addresses(OWN)}`)
      .replace(/^providerID: .*\n/m, "");
  const files = Object.entries(old.files ?? {}).filter(([path]) => !OWN_FILES.includes(path));
  return {
    ...{ ...old, servingCertificates: now.servingCertificates },
    host: {
      ...(old.host as Inputs),
      ...(secondaryAddress ? { secondaryAddress } : {}),
      ...(providerId ? { providerId } : {}),
    },
    files: Object.fromEntries(files.map(([path, text]) => [path, standIns(String(text))])),
  };
}

export function nodeSteps(steps: Step[]): NodeStep[] {
  const components = [NODE_TYPE, WORKERS_TYPE].flatMap((type) => steps.filter((step) => typeOf(step) === type));
  const [before, after] = (["oldState", "newState"] as const).map(
    (side) => new Map(components.flatMap((step) => nodesIn(step, side))),
  );
  return [...new Set([...before!.keys(), ...after!.keys()])].map((name) => {
    let [old, now] = [before!.get(name), after!.get(name)];
    if (old && now?.servingCertificates && !old.servingCertificates) old = fromFormat1(name, old, now);
    // Its pool's files do not reach a worker that is not dialled.
    if (old && now?.servingCertificates && valueAt(now, "host", "state") !== NodeState.Active)
      now = { ...old, host: now.host };
    return { name, oldState: old && { inputs: old }, newState: now && { inputs: now } };
  });
}
