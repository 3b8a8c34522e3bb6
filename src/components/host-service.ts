import * as pulumi from "@pulumi/pulumi";
import type { HostServiceArgs } from "../args";
import { withDefaultWait } from "../protocol/connection";
import { factsIn } from "../protocol/host-report";
import { withProgram } from "../protocol/payload";
import { hostServiceRendering } from "../protocol/plan";
import { UNIT_TYPE } from "../protocol/resource-types";
import { shortHash } from "../renderers/format/hashes";
import { assign } from "../renderers/format/shell";
import { serviceState } from "../spec/host-paths";
import { type ResolvedSsh, withSshDefaults } from "../spec/parse/ssh";
import { DEFAULT_TIMEOUT } from "../spec/resolve/pool";
import { validateHostService } from "../spec/validate";
import { bindGeneration } from "./graph/generation";
import { type Host, HostRegister } from "./graph/host-register";
import { launcherOf } from "./graph/launcher";
import { dataOf, remote } from "./graph/remote";
import { DeferredArgs } from "./inputs/deferred-args";
import { lastingKey } from "./pki/certificates";
import { clusterId, fingerprintKey } from "./pki/derived-secrets";
import { RenameGuard } from "./preview/rename-guard";
import { showApplied } from "./preview/show-applied";
import { showArguments, shownArguments } from "./preview/show-arguments";

/** A systemd service of your own, on any host. A change shows as a diff, and is rolled back if it breaks the service. */
export class HostService extends pulumi.ComponentResource {
  /** Arrives once the service is healthy. */
  readonly ready: pulumi.Output<boolean>;

  constructor(name: string, args: HostServiceArgs, opts?: pulumi.ComponentResourceOptions) {
    const input = new DeferredArgs(`HostService "${name}"`, { ...args, name: args?.name ?? name }, validateHostService);
    const unit = input.immediate.name!;
    const isMadeInStack = input.lateAmong(["ssh host"]).length > 0;
    const given = input.derive(["ssh"], (value) =>
      withDefaultWait(withSshDefaults(value.ssh as ResolvedSsh), isMadeInStack),
    );
    const guard = new RenameGuard("kubestrap:index:HostService", name, opts, input.settled, () => [
      given.apply((ssh) => ({ ssh, part: serviceState(unit) })),
    ]);
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    const seed = lastingKey(`${name}/seed`, this);
    const key = seed.apply(fingerprintKey);
    const generation = bindGeneration(input, hostServiceRendering(unit), {}, key);
    const prefix = `${name}/${unit}`;
    const parent = new pulumi.ComponentResource(UNIT_TYPE, prefix, {}, { parent: this });

    const timeout = input.derive(["timeoutSeconds"], ({ timeoutSeconds = DEFAULT_TIMEOUT }) => timeoutSeconds);
    const target = pulumi.output({ cluster: seed.apply(clusterId), node: unit, address: "", identity: unit, timeout });
    const triggers = input.derive(["repair"], ({ repair = "" }) => ({ triggers: [shortHash(repair)] }));
    const home = assign("KUBESTRAP_STATE", serviceState(unit));
    const staging = dataOf("stage_unit", target, generation.values(), triggers).apply((statements) => [
      home,
      ...withProgram("hostService", statements),
    ]);
    const register = new HostRegister();
    const { ssh } = register.add(
      given.apply((own): Host => ({ name: unit, ssh: own, incarnation: [own.host, own.port] })),
    );
    register.checkBefore(unit, staging);
    register.run(name, launcherOf(target.cluster, this), this);
    // The removal is with the first command, so that it runs whatever became of the second.
    const stage = remote(
      `${prefix}/stage`,
      { ssh, verb: "stage_unit", isFirst: true, takesHold: true, undo: "remove_unit", data: staging },
      parent,
      [register.command],
    );
    const staged = stage.stdout.apply((stdout) => ({ nonce: factsIn(stdout).get("nonce") ?? "none" }));
    const data = dataOf("roll_unit", target, staged).apply((statements) => [home, ...statements]);
    const receipt = generation.receipt();
    const record = target.apply((whom) => ({ ...whom, stateDirectory: serviceState(unit) }));
    const roll = remote(`${prefix}/roll`, { ssh, verb: "roll_unit", data, receipt, record }, parent, [stage]);
    showApplied(`${prefix}/files`, generation.shown, parent, [roll]);
    showArguments(prefix, shownArguments(input.showable, key), parent, roll);

    this.ready = guard.passed(
      this,
      roll.id.apply(() => true),
    );
    this.registerOutputs({ ready: this.ready });
  }
}
