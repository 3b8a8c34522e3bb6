# shellcheck shell=bash
# What a roll needs to know of a change of version.

current_setting() { (load_plan "$state/current" && echo "${setting[$1]-}"); }

is_changing() { [[ $(current_setting "$1") != "${setting[$1]}" ]]; }

minor_of() { cut -d . -f 2 <<<"$1"; }

is_changing_etcd_minor() { [[ ${setting[etcd_version]} && $(minor_of "$(current_setting etcd_version)") != "$(minor_of "${setting[etcd_version]}")" ]]; }
