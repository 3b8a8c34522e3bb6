# shellcheck shell=bash
# Stands in for the system around the host program, within $root. A service is healthy unless its settings say "bad".
# shellcheck disable=SC2154,SC2034,SC2329 # The host program sets, reads and calls these.

hold_seconds=0

systemctl() {
  local unit=${*: -1} count
  step "systemctl $*" || return
  case $1 in
    show) if [[ -e $root/running/$unit.pid ]]; then echo "MainPID=$(<"$root/running/$unit.pid")"; fi ;;
    is-active) [[ -e $root/running/$unit ]] ;;
    disable | stop) command rm -f "$root/running/$unit"{,.pid} ;;
    start | restart)
      if [[ ! -e $root/etc/$unit/settings || ($1 == start && -e $root/running/$unit) ]]; then return 0; fi
      command cp "$root/etc/$unit/settings" "$root/running/$unit"
      echo "$unit" >>"$root/starts"
      count=$(wc -l <"$root/starts")
      echo "$count" >"$root/running/$unit.pid"
      ;;
  esac
}

probe_http() { [[ $(<"$root/running/$1") != *bad* ]]; }
is_token_accepted() {
  step "first start" || return
  command mkdir -p "$root/var/lib/kubelet/pki"
  printf '%s\n' '-----BEGIN CERTIFICATE-----' Zmlyc3Q= '-----END CERTIFICATE-----' key >"$root${setting[kubelet_certificate]}"
}
own_node() { command cat "$root/own-node" 2>/dev/null || echo '{"spec":{"podCIDRs":["10.244.1.0/24"]}}'; }
patch_own_node() {
  echo "$1" >>"$root/patches"
  [[ ! -e $root/conflicts ]] || (($(wc -l <"$root/patches") > $(<"$root/conflicts"))) || fail "error: 409"
}
journalctl() { echo "cannot use token abcdef.0123456789abcdef at https://me:hunter2@mirror"; }
ip() { [[ $* != *'address show'* || ${*: -1} != 10.0.0.21 ]] || echo found; }
ss() { command cat "$root/listening" 2>/dev/null || true; }
uname() { echo 6.1.0; }
is_closed() { false; }
etcdctl() { command cat "$root/etcd-answer"; }
umount() { [[ ! -e $root/busy ]] && : >"$root/proc/self/mountinfo"; }
ctr() { [[ ! -e $root/containerd-is-down ]]; }
reboot() { step reboot; }
modprobe() { true; }
iptables() { true; }
ip6tables() { true; }
nft() { true; }
systemd-run() { true; }
systemd-sysusers() { true; }

# Counts each step that changes the host. The one numbered $fault_at fails, or loses power.
step() {
  echo "$1" >>"$root/steps"
  [[ ${fault_at-} && $(wc -l <"$root/steps") == "$fault_at" ]] || return 0
  if [[ $fault == kill ]]; then kill -s KILL $$ "$BASHPID"; fi
  return 1
}

for tool in mv ln cp rm mkdir cat install; do eval "$tool() { step \"$tool \$*\" && command $tool \"\$@\"; }"; done
sync() { step "sync $*"; }

# Only root may give a file away.
chown() { true; }
