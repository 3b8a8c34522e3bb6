# shellcheck shell=bash
# A plan describes one generation, as calls to the plan_ functions. Hosts keep plans, so these calls never change.

# Whose tools and keys are used. Preflight comes before the new one is written.
generation=$state/current

# Whose program this is, as the shim chose it.
own_generation=${own_generation-$state/current}

# As Go names it.
architecture=${HOSTTYPE/x86_64/amd64} architecture=${architecture/aarch64/arm64}

clear_plan() {
  paths=() services=() directories=() downloads=() images=() modules=() sysctls=() cleanups=()
  declare -gA setting=() fixed=() mode_of=() owner_of=() service_of=() restarts_of=() download_of=() member_of=()
  declare -gA kind_of=() probe_of=() logs_of=() reload_signal_of=() port_user=()
  declare -gA url_of=() digest_of=() checksums_of=() strip_of=()
}

# quote VARIABLE WORD...: stores words so that `eval` gives them back.
quote() { printf -v "$1" '%q ' "${@:2}"; }

plan_setting() { setting[$1]=$2; }

# An argument that cannot change on a running host.
plan_fixed() { fixed[$1]=$2; }

plan_module() { modules+=("$1"); }

plan_sysctl() { sysctls+=("$1=$2"); }

plan_image() { images+=("$1"); }

# NAME ARCHITECTURE URL DIGEST CHECKSUMS_URL STRIP. STRIP is empty for a bare binary, else the folders to drop from an archive.
plan_download() {
  [[ $2 == "$architecture" ]] || return 0
  downloads+=("$1")
  url_of[$1]=$3 digest_of[$1]=$4 checksums_of[$1]=$5 strip_of[$1]=$6
}

# NAME KIND LOGS RELOAD_SIGNAL PROBE... What follows, up to the next service, belongs to this one.
plan_service() {
  services+=("$1")
  kind_of[$1]=$2 logs_of[$1]=$3 reload_signal_of[$1]=$4
  quote "probe_of[$1]" "${@:5}"
}

plan_port() { port_user[$1]=${services[-1]}; }

# PATH MODE OWNER GROUP
plan_directory() { directories+=("$2 $3 $4 $1"); }

# PATH MODE OWNER RESTARTS
plan_file() {
  paths+=("$1")
  mode_of[$1]=$2 owner_of[$1]=$3 restarts_of[$1]=$4 service_of[$1]=${services[-1]}
}

# PATH DOWNLOAD MEMBER RESTARTS
plan_link() {
  plan_file "$1" 777 root "$4"
  download_of[$1]=$2 member_of[$1]=$3
}

# IMAGE COMMAND...: run on the host's network by a reset.
plan_cleanup() { quote "cleanups[${#cleanups[@]}]" "$@"; }

# load_plan DIRECTORY
load_plan() {
  [[ -e $1/plan ]] || fail "This host has lost what was staged on it. Set \`repair\` to a new value and run pulumi up."
  generation=$1
  clear_plan
  # shellcheck disable=SC1091
  source "$1/plan"
}

load_staged_plan() { load_plan "$state/generations/$nonce"; }

is_control_plane() { [[ ${fixed[role]} == control-plane ]]; }
