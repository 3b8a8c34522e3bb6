# shellcheck shell=bash
# Quoted logs reach Pulumi's output, so they lose the program's secrets, and anything shaped like a token, a key or a password.

# Those of this command, and of both the live and the staged files.
list_secret_words() { cat - "$state"/generations/*/secret-words <<<"$secret_words"; }

without_secret_words() {
  local lines number word hit
  local -A cleaned=()
  mapfile -t -O 1 lines
  ((${#lines[@]} > 0)) || return 0
  while IFS= read -r hit; do
    number=${hit%%:*} word=${hit#*:}
    cleaned[$number]+="${lines[number]%%"$word"*}[secret]"
    lines[number]=${lines[number]#*"$word"}
  done < <(printf '%s\n' "${lines[@]}" | grep -anoFf <(list_secret_words))
  for number in "${!cleaned[@]}"; do lines[number]=${cleaned[$number]}${lines[number]}; done
  printf '%s\n' "${lines[@]}"
}

# A kubelet that cannot start a container may log its variables.
redact() {
  without_secret_words | sed -E 's/(EnvVar\{Name:[^,]*,Value:).*(,ValueFrom:)/\1[redacted]\2/' |
    cut -c -800 | sed -E -e 's/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/[token]/g' -e 's,[A-Za-z0-9+/_-]{40\,}=+,[redacted],g' \
    -e 's,[A-Za-z0-9+/_]{60\,},[redacted],g' -e 's,://[^/@ ]+@,://[redacted]@,g' -e 's/^/  /'
}
