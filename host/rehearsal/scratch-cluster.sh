# shellcheck shell=bash
# A copy of the control plane, from the loaded plan's files and a snapshot. Its network has only a loopback, so it has the
# live one's ports and flags, and can reach nothing.

in_scratch() { nsenter --net="$root/run/netns/$scratch_name" "$@"; }

scratch_etcdctl() {
  local keys=$generation/files${setting[etcd_credentials]}
  in_scratch "$generation/files${setting[bin]}/etcdctl" --endpoints "$own_etcd" --dial-timeout 2s --command-timeout 3s \
    --cacert "$keys/ca.crt" --cert "$keys/server.crt" --key "$keys/server.key" "$@"
}

scratch_kubectl() {
  local pki=$generation/files${setting[ca_bundle]%/*}
  in_scratch "$generation/files${setting[bin]}/kubectl" --kubeconfig /dev/null --cache-dir "$scratch/run/cache" --request-timeout 30s \
    --server "${setting[local_api]}" --certificate-authority "$pki/ca.crt" \
    --client-certificate "$pki/super-admin.crt" --client-key "$pki/super-admin.key" "$@"
}

start_scratch_etcd() {
  local keys=$generation/files${setting[etcd_credentials]} key
  install -d -m 700 "$scratch/run"
  ip netns add "$scratch_name"
  in_scratch ip link set lo up
  in_scratch ip address add "$address" dev lo
  etcdutl snapshot restore "$scratch/etcd.db" --data-dir "$scratch/run/etcd" >"$scratch/run/etcd.log" 2>&1
  in_scratch "$generation/files${setting[bin]}/etcd" --data-dir "$scratch/run/etcd" --quota-backend-bytes $((1 << 40)) \
    --heartbeat-interval 10 --election-timeout 100 --listen-client-urls "$own_etcd" --advertise-client-urls "$own_etcd" \
    --cert-file "$keys/server.crt" --key-file "$keys/server.key" >"$scratch/run/etcd.log" 2>&1 9>&- &
  timeout=30 until_deadline "the rehearsal's etcd" scratch_etcdctl alarm disarm
  # What would be called over the network, and the leases that the live controllers hold.
  for key in {mutating,validating}webhookconfigurations/ apiregistration.k8s.io/apiservices/ leases/kube-system/kube-; do
    scratch_etcdctl del --prefix "/registry/$key" >/dev/null
  done
}

# POD: prints pairs of a kind and a value, each ended by a NUL.
describe_pod() {
  # shellcheck disable=SC2016
  local end='{{"\x00"}}' template='{{range .spec.containers}}{{if eq .name $.metadata.name}}'
  template+="image$end{{.image}}$end{{range .command}}word$end{{.}}$end{{end}}{{range .args}}word$end{{.}}$end{{end}}"
  template+="{{range .env}}variable$end{{.name}}={{or .value \"\"}}$end{{end}}"
  template+="{{range \$mount := .volumeMounts}}{{range \$.spec.volumes}}{{if eq .name \$mount.name}}"
  template+="source$end{{with .hostPath}}{{.path}}{{with \$mount.subPath}}/{{.}}{{end}}{{end}}${end}mount$end{{\$mount.mountPath}}$end"
  template+='{{end}}{{end}}{{end}}{{end}}{{end}}'
  kubectl patch --local --patch '{}' --filename "$generation/files${setting[manifests]}/$1.yaml" --output "go-template=$template"
}

# SOURCE DESTINATION FOLDER: prints ctr's mount. The plan's files lie over the host's, and writes go to the folder.
scratch_mount() {
  local layers=() IFS=:
  # An overlay passes on no socket. Only the live plugin can decrypt.
  if [[ $1 && " ${setting[kms_sockets]-}" == *" $1/"* && -d $root$1 ]]; then echo "type=bind,src=$root$1,dst=$2,options=bind:ro" && return; fi
  if [[ $1 && -e $generation/files$1 ]]; then layers+=("$generation/files$1"); fi
  if [[ $1 && -e $root$1 && " ${directories[*]}:" != *" $1:"* ]]; then layers+=("$root$1"); fi
  install -d -m 777 "$3"/{written,work}
  if ((${#layers[@]} == 0)); then
    echo "type=bind,src=$3/written,dst=$2,options=rbind:rw"
  elif [[ -d ${layers[0]} ]]; then
    install -d "$3/merged"
    mount -t overlay overlay -o "lowerdir=${layers[*]},upperdir=$3/written,workdir=$3/work" "$3/merged"
    echo "type=bind,src=$3/merged,dst=$2,options=rbind:rw"
  else
    echo "type=bind,src=${layers[0]},dst=$2,options=bind:ro"
  fi
}

# Sets $scratch_pid, which ends when the pod does.
start_scratch_pod() {
  local kind value image source words=() options=() log=$scratch/run/$1.log
  while IFS= read -r -d '' kind && IFS= read -r -d '' value; do
    case $kind in
      image) image=$value ;;
      word) words+=("${value//\$\$/\$}") ;;
      variable) options+=(--env "${value//\$\$/\$}") ;;
      source) source=$value ;;
      mount) options+=(--mount "$(scratch_mount "$source" "$value" "$scratch/run/$1-${#options[@]}")") ;;
    esac
  done < <(describe_pod "$1")
  value=${owner_of[${setting[manifests]%/*}/$1/ca.crt]}
  ctr run --rm --read-only --user "$value:$value" --with-ns "network:$root/run/netns/$scratch_name" "${options[@]}" \
    "$image" "$scratch_name-$1" "${words[@]}" >"$log" 2>&1 9>&- &
  scratch_pid=$!
}

# If memory runs out, the kernel ends these first.
expose_scratch_to_oom() {
  local pid
  for pid in $(ip netns pids "$scratch_name"); do echo 1000 2>/dev/null >"/proc/$pid/oom_score_adj" || true; done
}
