# shellcheck shell=bash
# Nothing dials a host that booted from user data, so the driver asks it through its Node. Whoever may edit that can have
# it take up what its pool has published, and no more.

# "ID WORD..." and "ID STATUS BASE64".
question_key=kubestrap/question
answer_key=kubestrap/answer

last_question=$root/run/kubestrap-question
follow_log=$root/run/kubestrap-follow.log

# Sets $words. It runs several times a second, for which `read_json` is too slow.
has_new_question() {
  local metadata pattern="\"$question_key\": ?\"([0-9a-f]+( [a-zA-Z0-9.:-]+)+)\""
  metadata=$(own_node "${setting[local_api]}" '' --header "$metadata_only" 2>/dev/null) && [[ $metadata =~ $pattern ]] || return
  read -ra words <<<"${BASH_REMATCH[1]}"
  [[ ! -e $last_question || ${words[0]} != "$(<"$last_question")" ]]
}

# Needs `read_own_metadata`. In a unit of its own, as a change restarts the watch.
attend_if_asked() {
  local words
  [[ $(own_annotation "$question_key") ]] && has_new_question || return 0
  systemd-run --quiet --no-block --collect --unit kubestrap-attend /bin/bash "$state/program" attend 2>/dev/null || true
}

follow_pool() {
  local secret payload
  secret=$(with_token "$root" --max-time 30 "${setting[local_api]}/api/v1/namespaces/kube-system/secrets/kubestrap-${fixed[pool]}") ||
    fail "$node cannot read its pool's settings. If it has had no change for tokenValidityDays, its token has expired: replace the host."
  payload=$(sed -nE 's/.*"next": ?"([^"]+)".*/\1/p' <<<"$secret" | base64 -d)
  [[ $payload ]] || fail "The pool has published no change."
  # shellcheck disable=SC2016
  printf %s "$payload" | bash --norc -pc 'payload=$(cat); eval "$payload"' kubestrap enlist again
}

# One that an earlier run began gets no verdict from this one, and undoes itself first.
start_following() {
  if [[ $follower ]] && kill -0 "$follower" 2>/dev/null; then return 1; fi
  (umask 077 && : >"$follow_log")
  { follow_pool & wait $! && echo kubestrap-exit:0 || echo kubestrap-exit:1; } >>"$follow_log" 2>&1 &
  follower=$!
}

# WORD...
answer_driver() {
  case $1 in
    progress) [[ $2 =~ ^[0-9]+$ ]] && sed '/^$/d' "$follow_log" | sed -n "$(($2 + 1)),+99p" ;;
    verdict) echo "$2" | write_atomically "$verdict_file" ;;
    sandbox-image) sandbox_image ;;
    from-pod) [[ $2 == kubestrap-probe-* ]] && from_pod "${@:2}" ;;
    *) false ;;
  esac
}

verb_attend() {
  local words follower='' status output heard=$SECONDS
  read_claim
  node=${claim[node]}
  load_plan "$state/current"
  while ((SECONDS - heard < 120)) || { [[ $follower ]] && kill -0 "$follower" 2>/dev/null; }; do
    sleep 0.3
    has_new_question || continue
    load_plan "$state/current"
    heard=$SECONDS status=0 output=''
    if [[ ${words[1]} == follow ]]; then start_following || status=1; else output=$(answer_driver "${words[@]:1}" 2>/dev/null | base64 -w 0) || status=1; fi
    echo "${words[0]}" >"$last_question"
    patch_own_node "{\"metadata\":{\"annotations\":{\"$answer_key\":\"${words[0]} $status $output\"}}}" >/dev/null 2>&1 || true
  done
}
