# shellcheck shell=bash
# Keeps CPU and memory from pods, for the system. A kubelet that starts turns away the pods that no longer fit, so on a node
# that has any, a reservation grows only if they all do.

# in_units RESOURCE QUANTITY: in millicores or MiB, rounded up. The API writes no fractions.
in_units() {
  local -A factor=([k]=1000 [M]=1000000 [G]=1000000000 [T]=1000000000000 [Ki]=$((1 << 10)) [Mi]=$((1 << 20)) [Gi]=$((1 << 30)) [Ti]=$((1 << 40)))
  local amount
  [[ $2 =~ ^([0-9]+)(m|[kMGT]|[KMGT]i|e[0-9]+)?$ ]] || return
  amount=${BASH_REMATCH[1]}
  case ${BASH_REMATCH[2]} in
    m) if [[ $1 == cpu ]]; then echo "$amount" && return; else amount=$((amount / 1000)); fi ;;
    e*) amount=$((amount * 10 ** ${BASH_REMATCH[2]#e})) ;;
    ?*) amount=$((amount * ${factor[${BASH_REMATCH[2]}]})) ;;
  esac
  if [[ $1 == cpu ]]; then echo $((amount * 1000)); else echo $(((amount + (1 << 20) - 1) >> 20)); fi
}

meminfo_mib() { echo $(($(sed -n "s/^$1:\s*\([0-9]*\).*/\1/p" "$root/proc/meminfo") / 1024)); }

# RESOURCE. On a control plane, etcd is part of the system.
wanted_reservation() {
  local total amount
  if [[ $1 == cpu ]]; then echo $((50 + 10 * $(grep -c ^processor "$root/proc/cpuinfo"))) && return; fi
  total=$(meminfo_mib MemTotal) amount=$((256 + total / 50))
  if is_control_plane; then amount=$((amount * 2)); fi
  amount=$((amount < 4096 ? amount : 4096))
  echo $((amount < total / 4 ? amount : total / 4))
}

# RESOURCE: counts containers that run one after another as if they ran at once.
requested_by_pods() {
  local quantities quantity amount sum=0 of=resources.requests.$1
  quantities=$(kubectl get pods --all-namespaces --request-timeout 5s \
    --field-selector "spec.nodeName=$node,status.phase!=Succeeded,status.phase!=Failed" --output \
    "jsonpath={range .items[*].spec}{.containers[*].$of} {.initContainers[*].$of} {.$of} {.overhead.$1} {end}" 2>/dev/null) || return
  for quantity in $quantities; do
    amount=$(in_units "$1" "$quantity") || return
    sum=$((sum + amount))
  done
  echo "$sum"
}

# RESOURCE GROWTH ALLOCATABLE WITHHELD. The kubelet also evicts for what pods use, in which it counts active files.
has_room_to_reserve() {
  local requested
  requested=$(requested_by_pods "$1") && ((requested + $2 <= $3)) || return
  [[ $1 == cpu ]] || (($(meminfo_mib MemFree) + $(meminfo_mib 'Inactive(file)') >= $2 + $4 + $3 / 20))
}

# RESOURCE: needs the Node in $json, which is empty if the API is silent, as at boot.
next_reservation() {
  local wanted held=0 allocatable withheld
  wanted=$(wanted_reservation "$1")
  if ! has_joined; then echo "$wanted" && return; fi
  if [[ $(cat "$root$reservation_file" 2>/dev/null) =~ $1=([0-9]+) ]]; then held=${BASH_REMATCH[1]}; fi
  if allocatable=$(in_units "$1" "${json[.status.allocatable.$1]-}") && withheld=$(in_units "$1" "${json[.status.capacity.$1]-}"); then
    # A change that was rolled back has left its figure, which never counted.
    withheld=$((withheld - allocatable))
    ((held <= withheld)) || held=0
    if ((held < wanted)) && has_room_to_reserve "$1" $((wanted - held)) "$allocatable" "$withheld"; then held=$wanted; fi
  fi
  ((held >= wanted)) || say "The system gets less $1 than its share, as the pods here may need it. It gets more at a start of the kubelet that finds room."
  echo $((held < wanted ? held : wanted))
}

reserve_for_system() {
  local cpu memory
  if [[ ${SYSTEM_RESERVED-} != by-size ]]; then rm -f "$root$reservation_file" && return; fi
  read_claim
  node=${claim[node]}
  read_json "$(has_joined && own_node "${setting[local_api]}" '' 2>/dev/null)"
  cpu=$(next_reservation cpu) memory=$(next_reservation memory)
  # A full disk must not keep the kubelet down.
  echo "RESERVATION_FLAGS=--system-reserved=cpu=${cpu}m,memory=${memory}Mi" >"$root$reservation_file.partial" || return 0
  mv -fT "$root$reservation_file"{.partial,}
}
