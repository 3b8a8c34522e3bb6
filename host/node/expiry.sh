# shellcheck shell=bash
# Control planes roll in turn, but none is healthy until most have certificates that are in date. So `stage` replaces an
# expired one at once: nothing that works depends on it.

# Hosts may lack openssl. The end of a certificate's life is the second UTCTime in it, unless that is after 2049.
has_expired() {
  local times
  [[ -f $1 ]] || return
  mapfile -t times < <(sed -e 1d -e '/^-----/,$d' "$1" | base64 -d 2>/dev/null | grep -aoE $'\x17\r[0-4][0-9]{11}Z')
  [[ ${times[1]-} && ${times[1]:2} < $(TZ=UTC printf '%(%y%m%d%H%M%SZ)T') ]]
}

replace_expired_leaves() {
  local path file live new old original replaced=''
  has_joined && [[ ! -e $state/journal ]] || return 0
  for path in "${paths[@]}"; do
    [[ $path == *.crt && ${service_of[${path%.crt}.key]-extras} != extras && $path != */files/* ]] || continue
    if [[ ! -f $root$path ]] || same_content "$generation/files$path" "$root$path"; then continue; fi
    # The current generation's copy stays expired until a roll succeeds.
    has_expired "$root$path" || has_expired "$state/current/files$path" || continue
    say "Replacing $path, which has expired"
    for file in "${path%.crt}.key" "$path"; do
      name_copies "$file"
      install_as "${mode_of[$file]}" "${owner_of[$file]}" "${owner_of[$file]}" -T "$generation/files$file" "$new"
      label_copy "$file" "$new"
      mv -fT "$new" "$live"
    done
    replaced=yes
  done
  # That also ends the back-off of pods that have been crashing.
  if [[ $replaced ]]; then systemctl restart --no-block kubelet; fi
}
