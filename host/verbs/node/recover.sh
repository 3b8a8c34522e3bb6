# shellcheck shell=bash
# Runs at boot, before any service, to finish the journal of a roll that lost power.

verb_recover() {
  finish_journal
  settle_network_files
  reload_units
  if [[ -e $changing_hands ]]; then return_to_kubeadm; fi
}
