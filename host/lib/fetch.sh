# shellcheck shell=bash
# Downloads, kept by digest. Nothing is unpacked or run before its digest has been checked.

store=$root/opt/kubestrap/downloads

# download NAME URL FILE
download() {
  curl -q --fail --silent --show-error --location --globoff --retry 3 --connect-timeout 20 --speed-limit 1024 \
    --speed-time 60 --output "$3" "$2" ||
    fail "Could not download $2. Give the host access to it, or set artifacts.mirror or artifacts.binaries.$1.url."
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
  [[ -e $saved ]] || download "$name" "${checksums_of[$name]}" "$saved.partial"
  [[ -e $saved ]] || mv "$saved.partial" "$saved"
  while IFS=$' \t\r' read -r digest file || [[ $digest ]]; do
    if [[ $digest =~ ^[0-9a-f]{64}$ && (-z $file || ${file##*[*/]} == "${url##*/}") ]]; then
      echo "$digest"
      return
    fi
  done <"$saved"
  rm -f "$saved"
  fail "${checksums_of[$name]} has no digest for ${url##*/}. Set artifacts.binaries.$name.sha256."
}

fetch_one() {
  local name=$1 url=${url_of[$1]} digest=${digest_of[$1]} work=$store/$1.partial actual
  [[ ! -d $store/$digest ]] || return 0
  say "Downloading $url"
  rm -rf "$work"
  mkdir -p "$work/content"
  download "$name" "$url" "$work/file"
  actual=$(sha256sum <"$work/file")
  if [[ ${actual%% *} != "$digest" ]]; then
    rm -rf "$work" "$store"/*.checksums
    fail "$url has the SHA-256 digest ${actual%% *}, not $digest, and was discarded." \
      "Repair the source or, if this is the file that you want, set artifacts.binaries.$name.sha256."
  fi
  if [[ ${strip_of[$name]} ]]; then
    tar -xzf "$work/file" -C "$work/content" --no-same-owner --no-same-permissions --strip-components="${strip_of[$name]}"
  else
    install -m 755 "$work/file" "$work/content/$name"
  fi
  if [[ -e $work/content/$name ]] && ! actual=$("$work/content/$name" --help 2>&1); then
    fail "$url does not run here: ${actual##*$'\n'}" "Use a static build for $(architecture), and let programs run from ${store%/*}."
  fi
  find "$work/content" -type f -exec sync {} +
  mv -T "$work/content" "$store/$digest"
  rm -rf "$work"
}

fetch_downloads() {
  local name
  mkdir -p "$store" || fail "Binaries go in ${store%/*}. Make it writable."
  chmod 755 "${store%/*}" "$store"
  for name in "${downloads[@]}"; do digest_of[$name]=$(expected_digest "$name"); done
  for_each_at_once fetch_one "${downloads[@]}"
}
