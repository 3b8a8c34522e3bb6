import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import type { NodeArgs, Role } from "kubestrap";

const location = "fsn1";
const idOf = ({ id }: pulumi.CustomResource): pulumi.Output<number> => id.apply(Number);

export const network = new hcloud.Network("cluster", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", {
  networkId: idOf(network),
  type: "cloud",
  networkZone: "eu-central",
  ipRange: "10.0.0.0/24",
});

// The public half of a key in your SSH agent.
const sshKey = new hcloud.SshKey("ops", { publicKey: new pulumi.Config().require("publicKey") });

// A firewall holds only for public interfaces, which the nodes need for downloads alone.
const closed = new hcloud.Firewall("closed", {});
const sshOnly = new hcloud.Firewall("ssh", {
  rules: [{ direction: "in", protocol: "tcp", port: "22", sourceIps: ["0.0.0.0/0", "::/0"] }],
});

function server(name: string, ip: string, firewall: hcloud.Firewall, labels = {}, protect = false): hcloud.Server {
  const args = {
    ...{ name, location, labels, serverType: "cpx32", image: "debian-13" },
    sshKeys: [sshKey.id],
    firewallIds: [idOf(firewall)],
    networks: [{ networkId: idOf(network), ip }],
  };
  return new hcloud.Server(name, args, { dependsOn: subnet, protect });
}

export const bastion = server("bastion", "10.0.0.2", sshOnly);

/** Protected, as one edit of the image would otherwise replace every control plane at once. */
export function node(name: string, role: Role, address: string): NodeArgs {
  const { id } = server(name, address, closed, { role }, role === "control-plane");
  // A new VM at the same address is a new host. The id also makes the node's commands wait for the VM.
  return { role, address: id.apply(() => address), instanceId: id, providerId: pulumi.interpolate`hcloud://${id}` };
}

export const balancer = new hcloud.LoadBalancer("api", { location, loadBalancerType: "lb11" });
const loadBalancerId = idOf(balancer);
const attachment = new hcloud.LoadBalancerNetwork("api", { loadBalancerId, subnetId: subnet.id, ip: "10.0.0.3" });

export const balancing = [
  new hcloud.LoadBalancerTarget(
    "control-planes",
    { loadBalancerId, type: "label_selector", labelSelector: "role=control-plane", usePrivateIp: true },
    { dependsOn: attachment },
  ),
  new hcloud.LoadBalancerService("api", {
    loadBalancerId: balancer.id,
    protocol: "tcp",
    listenPort: 6443,
    destinationPort: 6443,
    healthCheck: { protocol: "tcp", port: 6443, interval: 3, timeout: 2, retries: 1 },
  }),
];
