# shellcheck shell=bash
# Hosts have no jq, and kubectl is too heavy to start every few seconds.

# read_json TEXT: fills $json with each single value, by a path such as .spec.podCIDRs.0. Of the escapes, it undoes \" and \\.
read_json() {
  local text=${1//\\\\/$'\1'} parts part is_text='' value=() path=('') open='' backslash=\\ quote='"'
  declare -gA json=()
  mapfile -td '"' parts <<<"${text//\\\"/$'\2'}"
  for part in "${parts[@]}"; do
    if [[ $is_text ]]; then
      part=${part//$'\1'/"$backslash"}
      value=("${part//$'\2'/"$quote"}") is_text=''
    else
      follow_json "${part//[[:space:]]/}"
      is_text=yes
    fi
  done
}

# Takes what stands between two strings. $open has the brackets that are, and $value the last value that has no place yet.
follow_json() {
  local rest=$1 word mark IFS=.
  while [[ $rest ]]; do
    word=${rest%%[]\[{\},:]*}
    mark=${rest:${#word}:1} rest=${rest:${#word}+1}
    if [[ $word ]]; then value=("$word"); fi
    if [[ $open && $mark == [],\}] && ${value[0]+given} ]]; then json[${path[*]}]=${value[0]}; fi
    case ${open: -1}$mark in
      '{:') path[-1]=${value[0]-} ;;
      '[,') path[-1]=$((path[-1] + 1)) ;;
      '{}' | '[]') open=${open%?} && unset 'path[-1]' ;;
      *) if [[ $mark == [\[{] ]]; then open+=$mark path+=(0); fi ;;
    esac
    value=()
  done
}

# json_at TEXT PATH: prints that value, and fails if there is none.
json_at() {
  read_json "$1"
  [[ ${json[$2]+given} ]] && echo "${json[$2]}"
}
