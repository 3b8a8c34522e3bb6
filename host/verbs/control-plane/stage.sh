# shellcheck shell=bash
# What `stage` also checks on a control plane.

control_plane_checks=(schedule\? virtual_ip\? disk\? kms\? bin_dir)
