#!/bin/sh
# Runs a command under Oclgrind, and fails if that has any finding: oclgrind.sh [--no-races] COMMAND...
set -u
races=--data-races
if [ "$1" = --no-races ]; then
	races=
	shift
fi
log=$(mktemp)
trap 'rm -f "$log"' EXIT
# Findings go to standard error, which also gathers those of child processes.
OCL_DEVICE=oclgrind oclgrind --check-api $races --global-mem-size 2147483648 "$@" >"$log" 2>&1
status=$?
cat "$log"
# It also reports each source that a test gives it in order to see it refused.
if grep -E '^\s*(Error: +CL_|OCLGRIND FATAL|Kernel: |Invalid (read|write)|.*data race|Unaligned address|Work-group divergence)' "$log" |
	grep -Evq 'CL_(BUILD|COMPILE|LINK)_PROGRAM_FAILURE'; then
	echo "Oclgrind has findings." >&2
	exit 1
fi
exit $status
