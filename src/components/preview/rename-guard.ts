// To Pulumi, a component with another name or parent is a new one, and the old one is to be deleted with its hosts and keys.
import * as pulumi from "@pulumi/pulumi";
import { type Connection, connection } from "../../protocol/connection";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import { stateIsReadable, type StoredResource, storedResources } from "../engine/stored-state";
import { ResolvedSpec } from "../inputs/resolved-spec";

/** What a component takes for its own. */
export interface Holding {
  ssh: ResolvedSsh;
  /** Tells a rebuilt host from the one before. */
  instance?: string;
  /** A HostService's directory, or a pool's name in its cluster. Absent for the whole host. */
  part?: string;
}

/** The hosts that a cluster or a pool dials. */
export function holdingsOf(settings: ResolvedSpec): pulumi.Output<Holding>[] {
  const { controlPlanes, workers } = settings.shape;
  return [...controlPlanes, ...workers].map((name) =>
    pulumi.output({ ssh: settings.ssh(name), instance: settings.instance(name) }),
  );
}

type Place = Omit<Holding, "ssh"> & { route: string };

function routeOf({ host, port = 22, proxy }: Connection): string {
  return `${host} ${port}${proxy ? ` through ${routeOf(proxy)}` : ""}`;
}

/** What the delete of a stored command would take away. */
function placeOf({ outputs }: StoredResource): Place | undefined {
  const variable = (name: string): string | undefined =>
    new RegExp(`^${name}=([\\w./@-]+)$`, "m").exec(String(outputs.stdin))?.[1];
  const parts: Record<string, string | undefined> = {
    reset: undefined,
    remove_unit: variable("KUBESTRAP_STATE"),
    pool_teardown: variable("owner"),
  };
  const verb = String(outputs.delete).split(" ").at(-1)!;
  if (!(verb in parts)) return undefined;
  return { route: routeOf(outputs.connection as Connection), instance: variable("instance"), part: parts[verb] };
}

function isSame(first: Place, second: Place): boolean {
  const isRebuilt = first.instance && second.instance && first.instance !== second.instance;
  return first.route === second.route && first.part === second.part && !isRebuilt;
}

/** The URN of the component of this type that has one of these places already. */
export function earlierHolder(
  stored: Record<string, StoredResource>,
  type: string,
  holdings: Holding[],
): string | undefined {
  const wanted = holdings.map(({ ssh, ...rest }) => ({ route: routeOf(connection(ssh)), ...rest }));
  const commands = Object.entries(stored).filter(([, resource]) => {
    const place = placeOf(resource);
    return place && wanted.some((each) => isSame(each, place));
  });
  // A child's URN has its parents' types, and ours have its name too.
  const isWithin = (child: string, component: string): boolean => {
    const [, types, name] = /^(.*?::.*?::.*?)::(.*)$/s.exec(component)!;
    return child.startsWith(`${types}$`) && child.includes(`::${name}/`);
  };
  return Object.keys(stored).find(
    (urn) => stored[urn]!.type === type && commands.some(([command]) => isWithin(command, urn)),
  );
}

export class RenameGuard {
  /** For `super`. They add nothing, and hold the component back so that its hook need wait for no other resource. */
  readonly inputs: pulumi.Inputs;
  readonly options: pulumi.ComponentResourceOptions;
  private refusal?: Error;

  constructor(
    readonly type: string,
    name: string,
    opts: pulumi.ComponentResourceOptions | undefined,
    settled: Promise<unknown>,
    holdings: () => pulumi.Output<Holding>[],
  ) {
    this.inputs = { settled: settled.then(stateIsReadable) };
    const check = async ({ urn }: pulumi.ResourceHookArgs): Promise<void> => {
      const stored = await storedResources();
      if (urn in stored) return;
      const known = (await Promise.all(holdings().map(peek))).flatMap(({ known }) => known?.value ?? []);
      const earlier = earlierHolder(stored, type, known);
      if (!earlier) return;
      this.refusal = new pulumi.RunError(
        `"${name}" is new to this stack, and another component has its hosts. If it has only a new name or parent, give it ` +
          `the option aliases: [${JSON.stringify(earlier)}]. Otherwise correct the addresses, or remove the other in an earlier pulumi up.`,
      );
      throw this.refusal;
    };
    const hook = isMocked() ? undefined : hookOf(`${type}:${name}`, check, { onDryRun: true });
    this.options = pulumi.mergeOptions(opts, hook && { hooks: { beforeCreate: [hook] } });
  }

  /** Fails the program too. After a step that failed, `--continue-on-error` would go on to the deletes. */
  passed<T>(component: pulumi.Resource, output: pulumi.Output<T>): pulumi.Output<T> {
    const verdict = peek(component.urn).then(() => {
      if (this.refusal) throw this.refusal;
    });
    return pulumi.all([output, verdict]).apply(([value]) => value as T);
  }
}
