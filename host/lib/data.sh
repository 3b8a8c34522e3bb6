# shellcheck shell=bash
# What a payload's `command_data` may set. A stored delete gives an older payload to a newer program, so each has a default.

# Every command: whom it is meant for, and the longest wait.
cluster='' node='' address='' identity='' timeout=240

# `stage`: the new plan, and when its newest certificate starts to be valid.
plan='' issued_at=0

# `found`, `join` and `roll`: the staged generation, whether any control plane has etcd data, and the others' addresses.
nonce='' cluster_has_data='' peers=()

# `objects`.
objects='' token_hours=''

# `roster`: whose nodes it may remove, and the add-ons.
owner='' service_proxy_probe='' network_addons=() late_objects='' late_addons=()
