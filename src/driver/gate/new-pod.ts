// Whether a new pod starts on a node, and can do what pods do.
import { type Api, ifUnmet, outputOf, Unmet } from "../api";
import type { AskedHost } from "../host-session";
import type { LiveObject, LivePod } from "../kubernetes";
import { type Check, Harm, Lasting, MOOT } from "./examination";
import { hasShrunk, type Look, type NodeView } from "./node-health";
import { hasEnded, troubleOf } from "./pods";
import { podSpecOf, type Probe } from "./probe";
import { listAt, pathOf, read } from "./requests";

interface Slice extends LiveObject {
  addressType: string;
  ports: { port: number; protocol: string }[] | null;
  endpoints: { addresses: string[]; nodeName?: string; conditions?: { ready?: boolean } }[] | null;
}

interface Service extends LiveObject {
  spec: { clusterIP: string };
}

const SERVICE_NAME = "kubernetes.io/service-name";

export async function sandboxImageOf(host: AskedHost): Promise<string> {
  const image = (await outputOf(host.ask(["sandbox-image"]))).trim();
  if (!image) throw new Unmet(`containerd on ${host.target.node} runs no pod`);
  return image;
}

/** The DNS servers on other nodes, or else the API servers. */
function backendsFor(node: string, slices: Slice[]): { addressType: string; port: number; addresses: string[] } {
  const [api] = slices.filter(({ metadata }) => metadata.labels![SERVICE_NAME] === "kubernetes");
  if (!api?.endpoints?.length) throw new Unmet("the Service kubernetes has no endpoints");
  const { addressType } = api;
  const addressesIn = (some: Slice[]): string[] =>
    some
      .flatMap(({ endpoints }) => endpoints ?? [])
      .filter(({ nodeName, conditions }) => nodeName !== node && conditions?.ready !== false)
      .map(({ addresses }) => addresses[0]!);
  const isOverTcp = ({ ports }: Slice): boolean =>
    Boolean(ports?.some(({ port, protocol }) => port === 53 && protocol === "TCP"));
  const dns = addressesIn(slices.filter((slice) => slice.addressType === addressType && isOverTcp(slice)));
  return dns.length > 0
    ? { addressType, port: 53, addresses: dns }
    : { addressType, port: api.ports![0]!.port, addresses: addressesIn([api]) };
}

export class NewPod {
  private pod?: LivePod;
  private service?: Service;
  private backends = "";

  /** `image` gives the sandbox's. `dnsServer` is asked in place of the cluster's. */
  constructor(
    private readonly api: Api,
    private readonly host: AskedHost,
    private readonly probe: Probe,
    private readonly image: () => Promise<string>,
    private readonly dnsServer?: string,
  ) {}

  checks(look: Look, before?: NodeView): Check[] {
    const needs = "new-pod";
    return [
      { name: needs, needs: "ready", isWatched: true, run: async (turn) => this.start(await look(turn), before) },
      { name: "logs", needs, run: () => this.readLog() },
      { name: "exec", needs, run: () => this.exec() },
      { name: "dns", needs, run: () => this.resolve() },
      { name: "services", needs, run: () => this.connect() },
    ];
  }

  private get node(): string {
    return this.host.target.node;
  }

  private async start(view: NodeView, before?: NodeView): Promise<void | typeof MOOT> {
    const seen = view.pods.find(({ metadata }) => metadata.name === this.probe.name);
    this.pod =
      seen ??
      (await this.probe.put<LivePod>({
        apiVersion: "v1",
        kind: "Pod",
        spec: podSpecOf(await this.image(), this.node),
      }));
    // It spreads while the pod starts.
    if (!seen) await this.makeService().catch(ifUnmet(undefined));
    const { reason, containerStatuses } = this.pod.status;
    if (containerStatuses?.[0]?.state?.running && !hasEnded(this.pod)) return;
    const failure = `a new pod does not start on ${this.node}: ${troubleOf(this.pod)}`;
    if (reason?.startsWith("OutOf") && !hasShrunk(view, before, reason.slice("OutOf".length))) return MOOT;
    if (hasEnded(this.pod)) await this.probe.clear("Pod");
    if (reason === "Evicted" || reason?.startsWith("OutOf")) throw new Harm(failure);
    const isSlow = view.at - Date.parse(this.pod.metadata.creationTimestamp) > 4000;
    const warning = isSlow && (await this.api.warningsOf(this.pod)).at(-1)?.message;
    throw new Unmet(warning ? `a new pod does not start on ${this.node}: ${warning}` : failure);
  }

  /** A new one shows that kube-proxy and DNS still follow the API. */
  private async makeService(): Promise<Service> {
    const slices = await listAt<Slice>(this.api, "/apis/discovery.k8s.io/v1/endpointslices", {
      labelSelector: `${SERVICE_NAME} in (kube-dns,kubernetes)`,
    });
    const { addressType, port, addresses } = backendsFor(this.node, slices);
    const spec = { ports: [{ port: 80 }] };
    this.service = await this.probe.put<Service>({ apiVersion: "v1", kind: "Service", spec });
    const slice = {
      ...{ apiVersion: "discovery.k8s.io/v1", kind: "EndpointSlice", addressType, ports: [{ name: "", port }] },
      metadata: { labels: { [SERVICE_NAME]: this.probe.name } },
      endpoints: addresses.map((address) => ({ addresses: [address] })),
    };
    await this.probe.put(slice, [this.service.metadata.namespace!]);
    this.backends = addresses.join(", ");
    return this.service;
  }

  /** After a failure the Service is made again, as its backends may have moved. */
  private async fromPod(
    words: (service: Service) => string[],
    isRight: (stdout: string, service: Service) => boolean,
    failure: string,
  ): Promise<void | typeof MOOT> {
    const service = this.backends ? this.service! : await this.makeService();
    const id = this.pod!.status.containerStatuses![0]!.containerID!.replace(/^.*\//, "");
    const { hasFailed, stdout } = await this.host.ask(["from-pod", this.probe.name, id, ...words(service)]);
    if (stdout.trim() === "out-of-reach") return MOOT;
    if (!hasFailed && isRight(stdout, service)) return;
    const backends = this.backends;
    this.backends = "";
    throw new Unmet(`a pod on ${this.node} ${failure.replace("BACKENDS", backends)}`);
  }

  private resolve(): Promise<void | typeof MOOT> {
    return this.fromPod(
      ({ metadata }) => ["resolve", `${metadata.name}.${metadata.namespace}.svc`, this.dnsServer ?? ""],
      (stdout, { spec }) => stdout.split(/\s+/).includes(spec.clusterIP),
      "cannot resolve the name of a Service",
    );
  }

  private connect(): Promise<void | typeof MOOT> {
    return this.fromPod(
      ({ spec }) => ["connect", spec.clusterIP, "80"],
      () => true,
      "cannot reach a new Service, whose endpoints are BACKENDS",
    );
  }

  private async readLog(): Promise<void> {
    await read(this.api, `${pathOf(this.pod!)}/log`).catch(this.explained("logs"));
  }

  /** The image has no tool to run, and only the runtime can have found that out. */
  private async exec(): Promise<void> {
    const { name, namespace } = this.pod!.metadata;
    await this.api.kubectl(`exec ${name} --namespace=${namespace} -- /kubestrap-probe`).catch((error: Error) => {
      if (!/\/kubestrap-probe\b[^-].*(no such file|not found)/i.test(error.message)) this.explained("exec")(error);
    });
  }

  private explained(verb: string): (error: Error) => never {
    return (error) => {
      if (!(error instanceof Unmet)) throw error;
      const Failure = /Forbidden|disabled|denied/.test(error.message) ? Lasting : Unmet;
      throw new Failure(`kubectl ${verb} fails for a pod on ${this.node}: ${error.message}`);
    };
  }
}
