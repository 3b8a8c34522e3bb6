# shellcheck shell=bash
# CONTAINERD_URL RUNC_URL REGISTRY: containerd as Docker's packages leave it, with a container that is none of Kubernetes'.

curl -fsS "$1" | tar -xzC /usr/local
curl -fsS "$2" -o /usr/local/bin/runc
chmod +x /usr/local/bin/runc
mkdir /etc/containerd
echo 'disabled_plugins = ["cri"]' >/etc/containerd/config.toml
cat >/etc/containerd/for-kubernetes.toml <<END
version = 3
[plugins.'io.containerd.cri.v1.images']
pinned_images.sandbox = '$3/pause:3.10.1'
registry.config_path = '/etc/containerd/certs.d'
[plugins.'io.containerd.cri.v1.runtime']
restrict_oom_score_adj = true
disable_apparmor = true
containerd.runtimes.runc.options.SystemdCgroup = true
END
printf '%s\n' '[Service]' Type=notify ExecStart=/usr/local/bin/containerd Delegate=yes KillMode=process \
  >/etc/systemd/system/containerd.service
systemctl start containerd
ctr --namespace moby images pull --local --plain-http "$3/library/busybox:1" >/dev/null
ctr --namespace moby run --detach --null-io "$3/library/busybox:1" theirs sleep inf
