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

# The `rollout` options that let a drain delete data, and "POOL OPTION..." for each pool of a cluster.
consents='' pool_consents=()

# Whatever removes Nodes: "NAME ADDRESS INSTANCE" for each active node, and the lost ones.
active_nodes=() lost=()

# `objects` and `roster`: a line for each object that they apply, and whose nodes they may remove.
inventory=() owner=''

# "HASH RESOURCE/NAMESPACE/NAME" for each of those objects, and deleteWithData.
object_names=() delete_with_data=()

# A NodePool's commands: its id and, if its hosts boot from user data, their ranges and token.
pool_id='' address_ranges=() pool_token=''

# Whether the pool has a command for its teardown alone, and whether this is it.
has_teardown='' is_teardown=''

# `stage`, `roll` and `objects`: skipChecks, and how long other hosts may take to boot.
skipped_checks='' boot_seconds=10

# `stage` and `roster`: a line for each word of the files or add-ons that is secret.
secret_words=''

# `objects`, with "NAME ADDRESS" for each worker on a host that no cluster had.
objects='' token_hours='' tunnel_port='' new_workers=()

# `objects` and `roster`: the add-ons that are in iptables mode, and the objects that bring each there.
iptables_addons=() handovers=''

# `roster`: the add-ons, and users' objects.
has_pod_network='' service_proxy_probe='' network_addons=() late_objects='' late_addons=() manifests=''
