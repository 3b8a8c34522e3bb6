import { quote } from "../../src/renderers/format/shell";
import { MIRROR, REGISTRY } from "../addresses";
import type { Host } from "../host";
import { CERTIFICATE_KEY, configuration, joinCommand } from "../kubeadm/configuration";
import type { Lab } from "../lab";
import { ARCHITECTURE } from "../paths";
import { BUILT } from "../toolchain/programs";
import type { Contender, Hosts } from "./contender";
import { filesFor } from "./kubeadm-files";

const KUBECTL = "kubectl --kubeconfig /etc/kubernetes/admin.conf";

const until = (check: string): string => `timeout 240 bash -c ${quote(`until ${check}; do sleep 0.2; done`)}`;
const RESTART_KUBELET = `systemctl restart kubelet && ${until("curl -sfo /dev/null http://127.0.0.1:10248/healthz")}`;

function download(version: string, directory: string): string[] {
  return ["kubeadm", "kubelet", "kubectl"].map(
    (name) =>
      `curl -fsS ${MIRROR}/dl.k8s.io/release/v${version}/bin/linux/${ARCHITECTURE}/${name} | install -D /dev/stdin ${directory}/${name}`,
  );
}

/**
 * Runs the runtime and images that kubestrap left on the hosts. Control planes join in turn, and workers at once.
 * Changes follow kubeadm's manual, host by host, and wait until its Node is Ready before the next.
 */
export function kubeadm(lab: Lab, { controlPlanes, workers }: Hosts): Contender {
  const hosts = [...controlPlanes, ...workers];
  const first = controlPlanes[0]!;
  let founders: Hosts;
  let config = "";
  const onEveryHost = async (script: (files: Record<string, string>) => string[]): Promise<void> => {
    await Promise.all(hosts.map((host) => host.run("bash -e", { input: script(filesFor(config)).join("\n") })));
  };
  const controlPlaneEndpoint = `${first.address}:6443`;
  const configFor = (version: string, extraArgs: object[] = []): string =>
    configuration(version, { controlPlaneEndpoint, encryptionAlgorithm: "ECDSA-P256", apiServer: { extraArgs } });
  const awaitReady = ({ name }: Host): Promise<string> =>
    first.run(`${KUBECTL} wait --for=condition=Ready --timeout=240s node/${name}`);
  const join = joinCommand(controlPlaneEndpoint);
  const joinControlPlane = `${join} --control-plane --certificate-key ${CERTIFICATE_KEY}`;
  return {
    kubectl: KUBECTL,

    prepare(version, members) {
      founders = members;
      config = configFor(version);
      return onEveryHost((files) => [
        "ln -sf /opt/kubestrap/downloads/{containerd,runc,cniPlugins}-*/* /usr/local/bin/",
        ...download(version, "/usr/local/bin"),
        ...Object.entries(files).map(([path, content]) => `printf %s ${quote(content)} >${path}`),
        "sysctl -qw net.ipv4.ip_forward=1",
        "systemctl daemon-reload",
        "systemctl start containerd",
        `ctr -n k8s.io images pull --local --plain-http ${REGISTRY}/etcd:${BUILT.etcd}-0 >/dev/null`,
      ]);
    },

    async create() {
      await first.run("kubeadm init --config kubeadm.yaml --upload-certs --ignore-preflight-errors=all");
      const inTurn = async (): Promise<void> => {
        for (const host of founders.controlPlanes.slice(1)) await host.run(joinControlPlane);
      };
      await Promise.all([
        first.run(`${KUBECTL} create --filename flannel.json`),
        inTurn(),
        ...founders.workers.map((host) => host.run(join)),
      ]);
    },

    planKubeletChange: async (maxPods) => async () => {
      const edit = `sed -e '/^    maxPods:/d' -e 's/^    kind: KubeletConfiguration/&\\n    maxPods: ${maxPods}/'`;
      await first.run(
        `${KUBECTL} -n kube-system get configmap kubelet-config -o yaml | ${edit} | ${KUBECTL} replace -f -`,
      );
      for (const host of hosts) {
        await host.run(
          `kubeadm upgrade node phase kubelet-config && grep -q 'maxPods: ${maxPods}' /var/lib/kubelet/config.yaml && ${RESTART_KUBELET}`,
        );
        await awaitReady(host);
      }
    },

    planApiServerChange: async (auditDays) => async () => {
      const isLive = `pgrep -f '^kube-apiserver .*maxage=${auditDays}' && curl -skfo /dev/null https://127.0.0.1:6443/readyz`;
      for (const host of controlPlanes) {
        await host.run(
          `cat >changed.yaml && kubeadm init phase control-plane apiserver --config changed.yaml && ${until(isLive)}`,
          {
            input: configFor(lab.kubernetesVersion, [{ name: "audit-log-maxage", value: String(auditDays) }]),
          },
        );
      }
    },

    async planUpgrade() {
      await onEveryHost(() => download(lab.kubernetesVersion, "/root/next"));
      return async () => {
        for (const host of hosts) {
          const phase = host === first ? `apply v${lab.kubernetesVersion} --yes` : "node";
          // kubeadm cannot migrate from the lab's CoreDNS, which neither installer has to change.
          await host.run(
            `mv next/kubeadm /usr/local/bin/ && kubeadm upgrade ${phase} --skip-phases addon/coredns --ignore-preflight-errors=all`,
          );
          await first.run(`${KUBECTL} drain ${host.name} --ignore-daemonsets`);
          await host.run(`mv next/* /usr/local/bin/ && ${RESTART_KUBELET}`);
          await awaitReady(host);
          await first.run(`${KUBECTL} uncordon ${host.name}`);
        }
      };
    },

    planNewWorker: async (host) => () => host.run(join),

    planReplacement: async (outgoing, incoming) => async () => {
      await incoming.run(joinControlPlane);
      await awaitReady(incoming);
      await first.run(`${KUBECTL} drain ${outgoing.name} --ignore-daemonsets`);
      await outgoing.run("kubeadm reset --force");
      await first.run(`${KUBECTL} delete node ${outgoing.name}`);
    },

    remove: () =>
      onEveryHost((files) => [
        "kubeadm reset --force --skip-phases remove-etcd-member >/dev/null",
        `rm -rf ${Object.keys(files).join(" ")} /usr/local/bin/* /var/lib/etcd /var/lib/cni /etc/cni/net.d/* /var/log/pods/* /var/log/containers/* /etc/kubernetes/tmp`,
      ]),
  };
}
