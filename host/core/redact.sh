# shellcheck shell=bash
# Quoted logs reach Pulumi's output, so they lose the program's secrets, and anything shaped like a token, a key or a password.

# Those of this command, and of both the live and the staged files.
list_secret_words() { cat - "$state"/generations/*/secret-words <<<"$secret_words"; }

without_secret_words() {
  local line word
  while IFS= read -r line || [[ $line ]]; do
    while IFS= read -r word; do
      printf '%s[secret]' "${line%%"$word"*}"
      line=${line#*"$word"}
    done < <(grep -aoFf <(list_secret_words) <<<"$line")
    printf '%s\n' "$line"
  done
}

redact() {
  without_secret_words | cut -c -800 | sed -E -e 's/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/[token]/g' -e 's,[A-Za-z0-9+/_-]{40\,}=+,[redacted],g' \
    -e 's,[A-Za-z0-9+/_]{60\,},[redacted],g' -e 's,://[^/@ ]+@,://[redacted]@,g' -e 's/^/  /'
}
