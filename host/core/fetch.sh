# shellcheck shell=bash
# Downloads, kept by digest. Nothing is unpacked or run before its digest has been checked.

# Sets $store, in the first directory that can be written and from which programs may run.
choose_store() {
  local directory
  for directory in ${setting[bin_dirs]}; do
    store=$root$directory/downloads
    [[ -e $store/.runs ]] || install -D -m 755 /dev/null "$store/.runs" 2>/dev/null || true
    if [[ -x $store/.runs ]]; then return; fi
  done
  fail "Programs cannot be written to and run from ${setting[bin_dirs]// / or }." \
    "Set ${setting[host_options]-host.}binDir to a directory that allows both."
}

# The option that chooses a download.
option_of() { if [[ $1 == tool-* ]]; then echo "${setting[host_options]-host.}binaries.${1#tool-}"; else echo "artifacts.binaries.$1"; fi; }

# Sets $home to where a download is kept.
home_of() { printf -v home %s "$store/$1-${digest_of[$1]}"; }

# NAME URL: how messages name it, as they reach Pulumi's output and state.
shown_url() { if [[ ${setting[secret_urls]-} ]]; then echo "${1#tool-} (its URL is secret)"; else echo "$2"; fi; }

# download NAME URL FILE
download() {
  local hint=''
  [[ $verb != stage ]] || hint=" A proxy goes in host.proxy, and a CA of your own in host.trustedCas."
  curl_config "$2" | outward curl -q --config - --fail --silent --show-error --location --globoff --retry 3 \
    --connect-timeout 20 --speed-limit 1024 --speed-time 60 --output "$3" ||
    fail "Could not download $(shown_url "$1" "$2"). Give the host access to it, or set artifacts.mirror or $(option_of "$1").url.$hint"
}

# The digest that was given, else the one in upstream's checksum file, which is fetched once.
expected_digest() {
  local name=$1 url=${url_of[$1]} saved digest file
  if [[ ${digest_of[$name]} ]]; then
    echo "${digest_of[$name]}"
    return
  fi
  saved=$(printf %s "${checksums_of[$name]}" | sha256sum)
  saved=$store/${saved%% *}.checksums
  if [[ ${setting[secret_urls]-} ]]; then
    # Every user can list the store, and a hash would confirm a guess.
    saved=$store/$name.checksums
    rm -f "$saved"
  fi
  [[ -e $saved ]] || download "$name" "${checksums_of[$name]}" "$saved.partial"
  [[ -e $saved ]] || mv "$saved.partial" "$saved"
  while IFS=$' \t\r' read -r digest file || [[ $digest ]]; do
    if [[ $digest =~ ^[0-9a-f]{64}$ && (-z $file || ${file##*[*/]} == "${url##*/}") ]]; then
      echo "$digest"
      return
    fi
  done <"$saved"
  rm -f "$saved"
  fail "$(shown_url "$name" "${checksums_of[$name]}") has no digest for ${url##*/}. Set artifacts.binaries.$name.sha256."
}

fetch_one() {
  local name=$1 digest=${digest_of[$1]} work=$store/$1.partial url actual home
  home_of "$name"
  [[ ! -d $home ]] || return 0
  url=$(shown_url "$name" "${url_of[$name]}")
  say "Downloading $url"
  rm -rf "$work"
  mkdir -p "$work/content"
  download "$name" "${url_of[$name]}" "$work/file"
  actual=$(sha256sum <"$work/file")
  if [[ ${actual%% *} != "$digest" ]]; then
    rm -rf "$work" "$store"/*.checksums
    fail "$url has the SHA-256 digest ${actual%% *}, not $digest, and was discarded." \
      "Repair the source or, if this is the file that you want, set $(option_of "$name").sha256."
  fi
  if [[ ${strip_of[$name]} ]]; then
    tar -xzf "$work/file" -C "$work/content" --no-same-owner --no-same-permissions --strip-components="${strip_of[$name]}"
  else
    install -m 755 "$work/file" "$work/content/$name"
  fi
  # A user's tool may take `--help` for anything.
  if [[ $name != tool-* && -e $work/content/$name ]] && ! actual=$("$work/content/$name" --help 2>&1); then
    fail "$url does not run here: ${actual##*$'\n'}" "Use a static build for $architecture."
  fi
  find "$work/content" -type f -exec sync {} +
  mv -T "$work/content" "$home"
  rm -rf "$work"
}

fetch_downloads() {
  local name
  choose_store
  write_trusted_bundle
  for name in "${downloads[@]}"; do digest_of[$name]=$(expected_digest "$name"); done
  for_each_at_once fetch_one "${downloads[@]}"
  label_downloads
  # From here on, only messages need them.
  for name in "${downloads[@]}"; do url_of[$name]=$(shown_url "$name" "${url_of[$name]}"); done
}
