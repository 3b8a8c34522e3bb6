# shellcheck shell=bash
# Ends the payload of a worker's reset. State holds two of those for each worker, so `stage` leaves `entry.sh` on the host.

# shellcheck disable=SC1091,SC2154 # `src/protocol/payload.ts` sets $dir.
if [[ -r $dir/entry ]]; then source "$dir/entry" && start "$@"
elif [[ -e $dir/claim || ! -x ${dir%/*} || -d $dir && ! -x $dir ]]; then
  echo "$USER cannot read $dir/entry. Set \`repair\` to a new value and run pulumi up." >&2 && false
fi
