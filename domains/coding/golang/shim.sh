#!/bin/sh
# This stands in for go while a project's own test command runs. It makes each go test
# report in JSON, and keeps a copy of that report and of the arguments for Pawl to read.
if [ "$1" = -C ] && [ "$3" = test ]; then
	cd "$2" || exit
	shift 2
fi
if [ "$1" != test ]; then
	exec "$PAWL_GO" "$@"
fi
shift
if [ "$1" = -C ]; then
	cd "$2" || exit
	shift 2
fi

log=$(mktemp "$PAWL_GO_LOGS/run.XXXXXX") || exit
profile=${PAWL_GO_COVER:+-coverprofile=$log.cover}

# Of two flags with one name the last counts. So the command's own tags win, and Pawl's
# choice of tests and of what to cover does, unless all that follows -args is the test's.
set -- ${PAWL_GO_RUN:+"$PAWL_GO_RUN"} ${PAWL_GO_COVER:+"$PAWL_GO_COVER" "$profile"} "$@"
set -- -json -count=1 ${PAWL_GO_TAGS:+"$PAWL_GO_TAGS"} "$@"
case " $* " in
*" -args "*) ;;
*) set -- "$@" ${PAWL_GO_RUN:+"$PAWL_GO_RUN"} ${PAWL_GO_COVER:+"$PAWL_GO_COVER" "$profile"} ;;
esac

printf 'pawl-argument %s\n' "$@" > "$log"
{
	"$PAWL_GO" test "$@"
	echo $? > "$log.status"
} | tee -a "$log"
status=$(cat "$log.status")
rm "$log.status"
exit "$status"
