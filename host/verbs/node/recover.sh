# shellcheck shell=bash
# Runs at boot, before any service, to finish the journal of a roll that lost power.

verb_recover() {
  finish_journal
  reload_units
}
