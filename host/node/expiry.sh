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

# FILE: prints the start and the end of its first certificate's life, in Unix seconds. Hosts may lack openssl.
validity_of() {
  local bytes at=0 size step time times=''
  read -rd '' -a bytes < <(sed -e 1d -e '/^-----/,$d' "$1" | base64 -d 2>/dev/null | od -An -v -tu1) || true
  # The certificate, its signed part, then the version, serial number, algorithm and issuer, and the validity.
  for step in into into over over over over into time time; do
    enter_der
    if [[ $step == time ]]; then
      ((size == 13 || size == 15)) || return
      printf -v time '\\x%x' "${bytes[@]:at:size}"
      printf -v time %b "$time"
      # Until 2049, a year has two digits.
      if ((size == 13)); then time=$((${time:0:1} < 5 ? 20 : 19))$time; fi
      times+=" $(date -u -d "${time:0:8} ${time:8:2}:${time:10:2}:${time:12:2}" +%s)" || return
    fi
    [[ $step == into ]] || at=$((at + size))
  done
  echo "${times# }"
}

has_expired() {
  local times
  [[ -f $1 ]] && times=$(validity_of "$1") && ((${times#* } < $(printf '%(%s)T')))
}

# Ours, and not those in users' files.
list_certificates() {
  local path
  for path in "${paths[@]}" ${setting[kubelet_certificate]-}; do
    [[ $path == *.crt || $path == *.pem ]] || continue
    if [[ ${service_of[$path]-} != extras && $path != */files/* && -f $root$path ]]; then echo "$path"; fi
  done
}

is_leaf() { [[ $1 == *.crt && ${service_of[${1%.crt}.key]-extras} != extras && $1 != */files/* ]]; }

# PATH [SOURCE]: makes the loaded generation's copy live, or that file, outside any journal.
put_live() {
  local live new old original
  name_copies "$1"
  install_as "${mode_of[$1]}" "${owner_of[$1]}" "${owner_of[$1]}" -T "${2-$generation/files$1}" "$new"
  label_copy "$1" "$new"
  sync "$new"
  mv -fT "$new" "$live"
}

replace_expired_leaves() {
  local path replaced=''
  has_joined && [[ ! -e $state/journal ]] || return 0
  for path in "${paths[@]}"; do
    is_leaf "$path" || continue
    if [[ ! -f $root$path ]] || same_content "$generation/files$path" "$root$path"; then continue; fi
    # The current generation's copy stays expired until a roll succeeds.
    has_expired "$root$path" || has_expired "$state/current/files$path" || continue
    say "Replacing $path, which has expired"
    put_live "${path%.crt}.key"
    put_live "$path"
    replaced=yes
  done
  # That also ends the back-off of pods that have been crashing.
  if [[ $replaced ]]; then systemctl restart --no-block kubelet; fi
}
