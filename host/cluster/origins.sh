# shellcheck shell=bash
# Whether we made an object, or found it there. Each apply writes that on the object, as `true`, `false` or `unknown`.

origin_label=kubestrap/created

# Within an entry of managedFields.
last_applied='fieldsV1.f:metadata.f:annotations.f:kubectl\.kubernetes\.io/last-applied-configuration'

# kubectl_objects ARGUMENT...: a line for each object, which `read_object` takes.
kubectl_objects() {
  local fields="{.metadata.labels.$origin_label}|{.metadata.labels.kubestrap/object}|{.metadata.labels.kubestrap/owner}"
  fields+='|{.metadata.creationTimestamp}|{.metadata.managedFields[?(@.manager=="kubestrap")].time}|{.metadata.finalizers[*]}'
  fields+="|{.metadata.managedFields[*].$last_applied}"
  fields+='|{.metadata.uid}|{.apiVersion}|{.kind}|{.metadata.namespace}|{.metadata.name}'
  kubectl get "$@" --request-timeout 60s --show-managed-fields --output "jsonpath={range .items[*]}object|$fields{\"\\n\"}{end}"
}

# LINE: fills $object, and fails for any other line.
read_object() {
  local field rest=${1#object|}
  [[ $1 == 'object|'* ]] || return
  for field in origin label owner created_at applied_at finalizers client_side uid api_version kind namespace; do
    object[$field]=${rest%%|*} rest=${rest#*|}
  done
  object[name]=$rest object[resource]=${object[kind]}
  if [[ ${object[api_version]} == */* ]]; then object[resource]+=.${object[api_version]%/*}; fi
  if [[ ${object[origin]} ]]; then
    return 0
  elif [[ -z ${object[label]} ]]; then
    object[origin]=false
  # Format 1 kept no origins. The API knows when we last changed an object, and so knows only if that was its creation.
  elif [[ ${object[owner]} || (${object[applied_at]} && ! ${object[applied_at]} > ${object[created_at]}) ]]; then
    object[origin]=true
  else
    object[origin]=unknown
  fi
}

# on_object VERB ARGUMENT...
on_object() { kubectl "$1" "${object[resource]}/${object[name]}" --namespace "${object[namespace]}" --request-timeout 60s "${@:2}"; }

# Our kubectl would take over, and so delete, all fields of whoever holds the annotation of a plain `kubectl apply`.
# So nobody does. The annotation itself stays.
spare_others_fields() {
  local entries index=0 entry path=fieldsV1/f:metadata/f:annotations/f:kubectl.kubernetes.io~1last-applied-configuration
  [[ ${object[client_side]} ]] || return 0
  entries=$(on_object get --show-managed-fields --output "jsonpath={range .metadata.managedFields[*]}entry{.$last_applied} {end}") || return
  for entry in $entries; do
    if [[ $entry != entry ]]; then
      on_object patch --type json --patch "[{\"op\":\"remove\",\"path\":\"/metadata/managedFields/$index/$path\"}]" >/dev/null || return
    fi
    index=$((index + 1))
  done
}

# DOCUMENTS: prints those that exist, as `kubectl_objects` does. One whose kind has no definition yet does not.
find_objects() {
  local output
  output=$(echo "$1" | kubectl_objects --ignore-not-found --filename - 2>&1) && { echo "$output"; return; }
  echo "$output"
  ! grep -Evq '^object\||^Warning|no matches for kind|ensure CRDs are installed|^$' <<<"$output"
}

# DOCUMENTS FOUND: prints the documents, each with its origin.
with_origins() {
  local line hash key origin
  local -A object=() origin_of=()
  while IFS= read -r line; do
    read_object "$line" || continue
    spare_others_fields || return
    origin_of[${object[resource]}/${object[namespace]}/${object[name]}]=${object[origin]}
  done <<<"$2"
  for line in "${object_names[@]}"; do
    hash=${line%% *} key=${line#* }
    # An object of the whole cluster has no namespace, whatever its document says.
    origin=${origin_of[$key]-${origin_of[${key%%/*}//${key##*/}]-true}}
    echo "s,\"kubestrap/object\":\"$hash\",\"$origin_label\":\"$origin\"\\,&,"
  done | sed -f - <(echo "$1")
}

# DOCUMENTS: prints those whose origin can be told, with it, and fails if that is not all.
mark_origins() {
  local found document status=0
  if [[ $1 != *'"kubestrap/object":'* ]]; then
    echo "$1"
  elif found=$(find_objects "$1"); then
    with_origins "$1" "$found"
  elif [[ $found == *'object|'* ]]; then
    # One that cannot be read, as for want of a webhook, must not hold back those that would repair that.
    while IFS= read -r document; do [[ -z $document ]] || mark_origins "$document" || status=1; done < <(echo "$1")
    return "$status"
  else
    say "$found"
    return 1
  fi
}
