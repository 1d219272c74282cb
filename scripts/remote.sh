#!/bin/sh
# Runs a command whose only devices are two pocld servers of one core each, and
# stops them afterwards. POCLD_PIDS gives the command their process ids.
#
# pocld has no authentication and listens on every interface, so all of this
# happens in a network namespace that has only a loopback.
set -eu
pocl=$(cd "$(dirname "$0")/.." && pwd)/.deps/pocl
if [ "${1-}" != --inside ]; then
	user=
	[ "$(id -u)" = 0 ] || user=--map-root-user
	exec unshare $user --net sh "$0" --inside "$@"
fi
shift
PATH=$pocl/bin:$PATH:/sbin:/usr/sbin
ip link set lo up
export OCL_ICD_VENDORS="$pocl/etc/OpenCL/vendors"
unset OCL_DEVICE OCL_LIBRARY OCL_ICD_FILENAMES

POCLD_PIDS=
trap 'kill -9 $POCLD_PIDS 2>/dev/null || true' EXIT
trap 'exit 130' INT TERM
n=0
for port in 10998 11998; do
	POCL_DEVICES=cpu POCL_CPU_MAX_CU_COUNT=1 pocld -a 127.0.0.1 -p $port >/dev/null 2>&1 &
	POCLD_PIDS="$POCLD_PIDS $!"
	# After the # stands the address by which other servers reach this one. With
	# one that is no host's name they don't connect, and so outlive each other.
	export "POCL_REMOTE${n}_PARAMETERS=127.0.0.1:$port/0#-"
	n=$((n + 1))
	tries=0
	until ss -Hltn "sport = $((port + 1))" | grep -q .; do
		tries=$((tries + 1))
		[ $tries -lt 300 ] || { echo "pocld didn't start on port $port" >&2; exit 1; }
		sleep 0.1
	done
done
export POCLD_PIDS POCL_DEVICES="remote remote"
"$@"
