#!/bin/sh
# Makes store.tar.gz, which script/release_store.txtar opens, from a binary of the release (commit aadd104):
#
#	./make.sh /path/to/pawl
#
# The archive holds:
#
#	state/         a PAWL_HOME with a goal that has ended, one that waits for a person, and one that was killed in mid-work
#	bundle.zip     the ended goal, from pawl ledger export
#	printed/       what the release printed for the ended goal, with pawl show --json and pawl diff
#
# Its signing key is made here and signs nothing else. Run this again only to add to the archive, and never with a later
# build: the test shows that today's build opens what the release wrote.
set -eu

pawl=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
root=/tmp/pawl-release
mkdir "$root"
trap 'chmod -R u+w "$root"; rm -rf "$root"' EXIT
cp -R "$here/../projects/cart" "$here/../projects/party" "$root"
mkdir "$root/printed"
clean="env -i PATH=/usr/bin:/bin HOME=$root/home PAWL_HOME=$root/state"

# The open goals must not run out of time, however long the archive is kept.
century=876000h
mend="sed -i 's/total > 50/total >= 50/' cart.txt"

id_in() { sed -n 's/^Goal //p' "$1"; }

cd "$root/cart"
$clean "$pawl" run --agent "$mend" "mend the cart" 2> "$root/ended.log"
ended=$(id_in "$root/ended.log")
$clean "$pawl" show --json "$ended" > "$root/printed/ended.json"
$clean "$pawl" diff "$ended" > "$root/printed/ended.diff"
$clean "$pawl" ledger export --out "$root/bundle.zip" "$ended"

cd "$root/party"
$clean "$pawl" run --domain task-ops --plan-file plan.yaml --review --timeout $century --approval-timeout $century \
	"Book a hall, then order lunch." || [ $? = 4 ]

# The agent sleeps for as long as $PAUSE says, so it can be caught at work now, and be quick when the goal is resumed.
cd "$root/cart"
: > "$root/killed.log"
$clean PAUSE=30 "$pawl" run --agent "sleep \$PAUSE; $mend" --agent-env PAUSE --timeout $century \
	"mend the cart slowly" 2> "$root/killed.log" &
until grep -q 'Running the outside agent' "$root/killed.log"; do sleep 0.1; done
sleep 2
kill -KILL $!
wait $! || true

tar -C "$root" --sort=name --owner=0 --group=0 --numeric-owner -cf - state bundle.zip printed | gzip -9n > "$here/store.tar.gz"
