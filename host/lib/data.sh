# shellcheck shell=bash
# What a payload's `command_data` may set. A stored delete gives an older payload to a newer program, so each has a default.

# Every command: whom it is meant for, and the longest wait.
cluster='' node='' address='' identity='' timeout=240

# `stage`: the new plan, and when its newest certificate starts to be valid.
plan='' issued_at=0

# `found`, `join` and `roll`: the staged generation, whether any control plane has etcd data, and the others' addresses.
nonce='' cluster_has_data='' peers=()

# `join`: the kubelet's certificate as `stage` reported it, if that must be replaced.
unusable_certificate=''

# `roll` and `roster`: when a change drains its node, and how long a drain may take.
drain=auto drain_timeout=600

# `objects` and `roster`: a line for each object that they apply.
inventory=()

# `objects`.
objects='' token_hours=''

# `roster`: whose nodes it may remove, the add-ons, and users' objects.
owner='' has_pod_network='' service_proxy_probe='' network_addons=() late_objects='' late_addons=() manifests=''
