# shellcheck shell=bash
# Control planes roll in turn, but none is healthy until most have certificates that are in date. So `stage` replaces an
# expired one at once: nothing that works depends on it.

# enter_der: moves $at from an element's start to its content, and sets $size. Reads $bytes.
enter_der() {
  local count=0
  size=${bytes[at + 1]-0} at=$((at + 2))
  if ((size > 127)); then count=$((size - 128)) size=0; fi
  while ((count-- > 0)); do size=$((size * 256 + ${bytes[at]-0})) at=$((at + 1)); done
}

# FILE: prints the end of its first certificate's life, as YYYYMMDDHHMMSSZ. Hosts may lack openssl.
expiry_of() {
  local bytes at=0 size step time
  read -rd '' -a bytes < <(sed -e 1d -e '/^-----/,$d' "$1" | base64 -d 2>/dev/null | od -An -v -tu1) || true
  # The certificate, its signed part, then the version, serial number, algorithm and issuer, the validity, and its start.
  for step in into into over over over over into over into; do
    enter_der
    [[ $step == into ]] || at=$((at + size))
  done
  ((size == 13 || size == 15)) || return
  printf -v time '\\x%x' "${bytes[@]:at:size}"
  # Until 2049, a year has two digits.
  printf "%s%b\n" "$( ((size == 15)) || echo 20)" "$time"
}

has_expired() {
  local time
  [[ -f $1 ]] && time=$(expiry_of "$1") && [[ $time < $(TZ=UTC printf '%(%Y%m%d%H%M%SZ)T') ]]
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
