import * as pulumi from "@pulumi/pulumi";
import type { HostServiceArgs } from "../args";
import { factsIn } from "../protocol/host-report";
import { withProgram } from "../protocol/payload";
import { rollData, stageData } from "../protocol/verb-data";
import type { Effect } from "../renderers/effects";
import { shortHash } from "../renderers/format/hashes";
import { assign } from "../renderers/format/shell";
import { renderHostService, unitPath } from "../renderers/host-service";
import { serviceState } from "../spec/host-paths";
import { type ResolvedSsh, withSshDefaults } from "../spec/parse/ssh";
import { DEFAULT_TIMEOUT } from "../spec/resolve/pool";
import { validateHostService } from "../spec/validate";
import { isLate } from "./engine/outputs";
import { withDefaultWait } from "../protocol/connection";
import { bindContents } from "./pki/fill-references";
import { remote } from "./graph/remote";
import { secretWordsOfFiles } from "./graph/secret-words";
import { DeferredArgs, fieldOf } from "./inputs/deferred-args";
import { lastingKey } from "./pki/certificates";
import { clusterId, fingerprintKey } from "./pki/derived-secrets";
import { generationReceipt } from "./preview/applied-record";
import { shownBinaries, shownFiles } from "./preview/diff-inputs";
import { viewOf } from "./preview/partial-render";
import { RenameGuard } from "./preview/rename-guard";

function effectOf(name: string, [argument = "", path]: string[]): Effect | undefined {
  if (argument === "unit") return { changes: [unitPath(name)] };
  if (argument === "files") return path ? { changes: [], makes: path } : undefined;
  return argument === "binaries" ? undefined : { changes: [] };
}

/** A systemd service of your own, on any host. A change shows as a diff, and is rolled back if it breaks the service. */
export class HostService extends pulumi.ComponentResource {
  /** Arrives once the service is healthy. */
  readonly ready: pulumi.Output<boolean>;

  constructor(name: string, args: HostServiceArgs, opts?: pulumi.ComponentResourceOptions) {
    const input = new DeferredArgs(`HostService "${name}"`, { ...args, name: args?.name ?? name }, validateHostService);
    const unit = input.immediate.name!;
    const ssh = input.derive([args.ssh], (value) =>
      withDefaultWait(withSshDefaults(value.ssh as ResolvedSsh), isLate(fieldOf(args.ssh, "host"))),
    );
    const guard = new RenameGuard("kubestrap:index:HostService", name, opts, input.settled, () => [
      ssh.apply((ssh) => ({ ssh, part: serviceState(unit) })),
    ]);
    // The arguments hold credentials, and Pulumi would store them as they are.
    super(guard.type, name, guard.inputs, guard.options);
    const seed = lastingKey(`${name}/seed`, this);
    const key = seed.apply(fingerprintKey);
    const generation = input.derive([args.unit, args.files, args.binaries, args.binDir, args.probe], renderHostService);
    const view = viewOf(generation, input.showable, {
      render: renderHostService,
      effects: ({ unknownPaths }) => unknownPaths.map((path) => effectOf(unit, path)),
    });
    const prefix = `${name}/${unit}`;
    const shown = { files: shownFiles(view, {}, key), binaries: shownBinaries(view, key) };
    const parent = new pulumi.ComponentResource("kubestrap:index:Unit", prefix, shown, { parent: this });

    const limits = input.derive([args.timeoutSeconds, args.repair], (value) => value);
    const target = pulumi.all([seed, limits]).apply(([secret, { timeoutSeconds: timeout = DEFAULT_TIMEOUT }]) => ({
      cluster: clusterId(secret),
      node: unit,
      address: "",
      identity: unit,
      timeout,
    }));
    const home = assign("KUBESTRAP_STATE", serviceState(unit));
    const staging = pulumi
      .all([
        target,
        generation,
        generation.apply((value) => bindContents(value, {})),
        limits,
        view.then(secretWordsOfFiles),
      ])
      .apply(([target, generation, files, { repair = "" }, secretWords]) => [
        home,
        ...withProgram(
          "hostService",
          stageData(target, { generation, ...files, triggers: [shortHash(repair)] }, { secretWords }),
        ),
      ]);
    // The removal is with the first command, so that it runs whatever became of the second.
    const stage = remote(
      `${prefix}/stage`,
      { ssh, verb: "stage_unit", isFirst: true, takesHold: true, undo: "remove_unit", data: staging },
      parent,
      [],
    );
    const data = pulumi
      .all([target, stage.stdout])
      .apply(([target, stdout]) => [home, ...rollData(target, factsIn(stdout).get("nonce") ?? "none")]);
    const receipt = generationReceipt(view, {}, key);
    const roll = remote(`${prefix}/roll`, { ssh, verb: "roll_unit", data, receipt }, parent, [stage]);

    this.ready = guard.passed(
      this,
      roll.id.apply(() => true),
    );
    this.registerOutputs({ ready: this.ready });
  }
}
