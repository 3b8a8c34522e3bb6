# shellcheck shell=bash
# A certificate that no `up` has renewed is signed anew by a control plane, for the same key and names. It takes the old
# one's place in the current generation too, and so is no drift.

# A worker puts its serving certificate in the first, under a label of that name, and finds the new one in the second.
renewal_asked_key=kubestrap/certificate-due
renewal_given_key=kubestrap/certificate-renewed

# FILE: in the last sixth of its life. An `up` renews it in the last third.
is_due() {
  local times
  times=$(validity_of "$1") && (((${times#* } - $(printf '%(%s)T')) * 6 < ${times#* } - ${times% *}))
}

# PATH FILE. The generation's copy comes last, so that after a cut in power it is still due.
take_renewed() {
  local copy=$generation/files$1
  say "Renewing $1, as no pulumi up has"
  [[ -e $generation/issued$1 ]] || install -D -m 600 "$copy" "$generation/issued$1"
  put_live "$1" "$2"
  write_atomically "$copy" <"$2"
  if [[ ${restarts_of[$1]} == kubelet ]]; then systemctl restart --no-block kubelet; fi
}

# For `stage`: a stack that still has the certificate that was renewed here must not bring it back.
keep_renewed() {
  local path issued
  for path in "${paths[@]}"; do
    issued=$state/current/issued$path
    if [[ ! -e $issued ]] || ! same_content "$issued" "$generation/files$path"; then continue; fi
    install -D -m 600 "$issued" "$generation/issued$path"
    cat "$state/current/files$path" >"$generation/files$path"
  done
}

# FILE PATH: whether it lasts longer than the certificate at that path, and has its key. curl will not load a pair that differs.
succeeds_certificate() {
  local new old
  new=$(validity_of "$1") && old=$(validity_of "$generation/files$2") && ((${new#* } > ${old#* })) || return
  curl -q --silent --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" --cert "$1" --key "$root${2%.crt}.key" \
    --output /dev/null "${setting[local_api]}/livez"
}

renew_serving_certificate() {
  local path=${setting[kubelet_credentials]}/server.crt answer=$state/renewed.crt request=null label=null
  [[ ${service_of[$path]-} ]] && is_due "$generation/files$path" && read_own_metadata '' || return 0
  own_annotation "$renewal_given_key" | base64 -d >"$answer" 2>/dev/null || true
  if succeeds_certificate "$answer" "$path"; then
    take_renewed "$path" "$answer"
  else
    request=\"$(base64 -w 0 "$generation/files$path")\" label='""'
  fi
  rm -f "$answer"
  patch_own_node "{\"metadata\":{\"labels\":{\"$renewal_asked_key\":$label},\"annotations\":{\"$renewal_asked_key\":$request,\"$renewal_given_key\":null}}}" >/dev/null
}

renew_certificates() {
  exec 9>"$(lock_file)"
  flock --nonblock 9 && has_joined && [[ ! -e $state/journal && ! -e $state/journal.committed ]] || return 0
  load_plan "$state/current"
  if is_control_plane; then renew_as_issuer; else renew_serving_certificate; fi
}
