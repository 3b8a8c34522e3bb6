# shellcheck shell=bash
# What a payload's `command_data` may set. A stored delete gives an older payload to a newer program, so each has a default.

# Every command: whom it is meant for, and the longest wait.
cluster='' node='' address='' identity='' instance='' timeout=240

# `stage`: the new plan, and when its newest certificate starts to be valid.
plan='' issued_at=0

# The cluster as the program has it: "NAME STATE ADDRESS INSTANCE" for each control plane, a line
# "OPTION NAME FINGERPRINT USE" for each key, the paused nodes, and the version.
control_planes=() keyrings='' paused=() cluster_version=''

# `found`, `join` and `roll`: the staged generation, and whether any control plane has etcd data.
nonce='' cluster_has_data=''

# `join` and `roll`: the kubelet's certificate as `stage` reported it, if that must be replaced.
unusable_certificate='' outdated_certificate=''

# `stage`, `inspect`, `fence` and `restore`: etcd.restore, and whether `inspect` found that it has yet to run.
restore_id='' restore_source='' restore_force='' restore_pending=''

# When a change drains its node, and how long a drain may take.
drain=auto drain_timeout=600

# `objects` and `roster`: a line for each object that they apply, and whose nodes they may remove.
inventory=() owner=''

# `objects`.
objects='' token_hours=''

# `roster`: the add-ons, and users' objects.
has_pod_network='' service_proxy_probe='' network_addons=() late_objects='' late_addons=() manifests=''
