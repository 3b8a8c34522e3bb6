// What the hosts of the scenario `used` have been through.
import { GATEWAY } from "../../lab/addresses";

export const PACKAGES = {
  "cp-trixie": ["nftables", "sudo-rs", "ufw"],
  "w-trixie": ["firewalld", "nftables"],
  "w-used": ["iptables", "nftables"],
  "w-bare": [],
};

const NODES = `${GATEWAY.replace(/\d+$/, "0")}/24`;
const PORTS = ["22/tcp", "2379/tcp", "2380/tcp", "6443/tcp", "10250/tcp", "8472/udp"].join(" ");

/** Each would break a tool of ours that saw it. */
const CLUTTERED_LOGIN = `
printf '%s\\n' {http,https}_proxy=http://127.0.0.1:9 ETCDCTL_ENDPOINTS=127.0.0.1:9 CONTAINERD_ADDRESS=/none TAR_OPTIONS=--nonesuch \\
  KUBECONFIG=/none CURL_CA_BUNDLE=/none >/etc/environment
mkdir /root/.kube
printf 'kind: Preference\\napiVersion: kubectl.config.k8s.io/v1beta1\\ndefaults: [{command: apply, options: [{name: dry-run, default: server}]}]' >/root/.kube/kuberc
`;

/** It also has sudo-rs with a password, a read-only /opt, and a set that older releases of nft crash on. */
export const UFW_HOST = `${CLUTTERED_LOGIN}
for port in ${PORTS}; do ufw allow from ${NODES} to any port \${port%/*} proto \${port#*/}; done
ufw logging off
ufw --force enable
nft 'add table inet site; add set inet site links { type ifname; elements = { "eth9" } }'
ln -s /usr/bin/sudo-rs /usr/local/bin/sudo
echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops
mount -t tmpfs -o ro tmpfs /opt
`;

export const FIREWALLD_HOST = `
systemctl restart firewalld
for port in ${PORTS}; do firewall-cmd --add-port $port; done
firewall-cmd --runtime-to-permanent
`;

/** The cluster must work with all of this left as it is. */
export const DOCKER_HOST = `${CLUTTERED_LOGIN}
iptables -P FORWARD DROP
iptables -N DOCKER-USER
iptables -A DOCKER-USER -j RETURN
iptables -A FORWARD -j DOCKER-USER
iptables -A FORWARD -i docker0 -j ACCEPT
ip link set eth0 mtu 1400
install -D /bin/false /opt/cni/bin/bridge
`;

const FILES = {
  "/etc/cni/net.d/87-other.conflist": "{}",
  "/etc/containerd/conf.d/other.toml": "SystemdCgroup = false",
  "/etc/kubernetes/kubelet.conf": "",
  "/etc/kubernetes/manifests/etcd.yaml": "",
  "/etc/sysctl.d/zzz-hardening.conf": "net.ipv4.ip_forward = 0",
  "/opt/containerd/bin/runc": "",
  "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf": "[Service]\nExecStart=\nExecStart=/usr/bin/kubelet",
};

/** What preflight must name, and the remedies that it gives. */
export const LEFTOVERS = {
  plant: `${Object.entries(FILES)
    .map(([path, text]) => `echo '${text}' | install -D /dev/stdin ${path}`)
    .join("\n")}
    echo nameserver 127.0.0.1 >/etc/resolv.conf
    ip link add cni0 type bridge
    iptables -A FORWARD -j REJECT
    nft 'add table inet site; add chain inet site forward { type filter hook forward priority 0; policy drop; }'`,
  named: [
    ...Object.keys(FILES).map((path) => new RegExp(path)),
    /resolv\.conf names a server on the host's loopback/,
    /ip link delete cni0/,
    /"-A FORWARD -j REJECT.*" stops pods' packets/,
    /"inet site forward" stops pods' packets/,
  ],
  remove: `rm ${Object.keys(FILES).join(" ")}
    echo nameserver ${GATEWAY} >>/etc/resolv.conf
    ip link delete cni0
    iptables -D FORWARD -j REJECT
    nft 'insert rule inet site forward ip saddr 10.244.0.0/16 accept; insert rule inet site forward ip daddr 10.244.0.0/16 accept'`,
};
