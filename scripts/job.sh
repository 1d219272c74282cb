#!/bin/sh
# Runs one job of test.sh, with the programs that it has built: job.sh NAME, or job.sh SETTING PACKAGE
#
# The job's output goes to a file in bin/logs, and is shown if the job fails.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
job=$*
package=${2-}
log=$root/bin/logs/$1${package:+-${package##*/}}.log
began=$(date +%s)

report() {
	status=$?
	took=$(($(date +%s) - began))
	if [ $status = 0 ]; then
		echo "ok    $job, $took s" >&3
	else
		{ cat "$log"; echo "FAIL  $job, $took s"; } >&3
		exit 1
	fi
}
mkdir -p bin/logs
exec 3>&1 >"$log" 2>&1
trap report EXIT

# run_tests FLAGS [WRAPPER...] runs the package's tests in its folder, as go test does.
run_tests() (
	flags=$1
	shift
	cd "$package"
	# shellcheck disable=SC2086 # one word a flag
	"$@" "$root/bin/tests/${package##*/}.test" -test.paniconexit0 -test.timeout=40m $flags 3>&-
)

# Debian's PoCL starts a linker for each kernel that it compiles, and gold is done sooner than the usual one.
prefer_gold() {
	gold=$(command -v ld.gold) || return 0
	export COMPILER_PATH="$root/bin/gold"
	mkdir -p "$COMPILER_PATH"
	ln -s "$gold" "$COMPILER_PATH/ld" 2>/dev/null || true # another job may have made it
}

# PoCL-Remote 6 now and then writes a time over its caller's stack. A command that dies in the driver gets three more tries.
despite_remote_crash() {
	for try in 1 2 3 4; do
		"$@" >bin/remote.log 2>&1 && { cat bin/remote.log; return; }
		grep -q 'signal arrived during cgo execution' bin/remote.log || break
		echo "try $try died in the driver" >&3
	done
	cat bin/remote.log
	return 1
}

case $1 in
default)
	prefer_gold
	run_tests ""
	;;
intel | pocl7)
	run_tests -test.short sh "$root/scripts/on.sh" "$1"
	;;
strict)
	run_tests -test.short env OCLTEST_STRICT=1 sh "$root/scripts/on.sh" intel
	;;
checked)
	run_tests -test.short env OCL_CHECK=all sh "$root/scripts/on.sh" intel
	;;
oclgrind)
	# The search for races inside a kernel costs by the bytes of all buffers. This test holds large ones, and would take a
	# minute. Its subject is the host's side, so it gets Oclgrind's other checks alone.
	large='^TestUnreachableThingsAreFreed$'
	if [ "$package" = ./ocl/device ]; then
		run_tests "-test.short -test.run=$large" sh "$root/scripts/oclgrind.sh" --no-races
	fi
	run_tests "-test.short -test.skip=$large" sh "$root/scripts/oclgrind.sh"
	;;
race)
	# GOGC is for Go's compiler. The tests keep the usual collector.
	GOGC=400 CGO_ENABLED=1 go test -race -p 1 -timeout 30m -exec 'env -u GOGC' \
		-run 'Goroutines|Stream|LargerThan|Start|Closing|Buffers|Concurrent|Random(Views|Splits)|Fail|Fake|Scratch' \
		./ocl ./ocl/buffers ./ocl/cluster ./ocl/device ./ocl/launch ./ocl/linalg ./ocl/program ./internal/kit ./internal/rt
	GOGC=400 CGO_ENABLED=1 go test -race -short -exec 'env -u GOGC' -run Goroutines ./ocl/algo
	;;
examples)
	for example in vecmul matmul nbody jacobi precompiled generated cluster; do
		bin/$example
		OCL_CHECK=all bin/$example >/dev/null # each checks its own results
	done
	bin/cg
	bin/montecarlo
	bin/kmeans
	bin/gp -n 600
	OCL_CACHE=off bin/tune -n 256 -plot bin/tune.png >bin/tune.log
	cat bin/tune.log
	grep -q '^rejected: wrong .* failed its check' bin/tune.log
	for example in vecmul "matmul -m 37 -k 20 -n 51" "nbody -n 32 -steps 20" "jacobi -n 8" precompiled "cg -n 4" "montecarlo -n 2000" "kmeans -n 200"; do
		# shellcheck disable=SC2086 # the example's flags
		sh scripts/oclgrind.sh bin/$example
	done
	;;
bench)
	go run ./bench -small -rounds 1
	;;
outside)
	sh scripts/outside.sh
	;;
spirv) # on PoCL 6
	package=./ocl/program
	run_tests "-test.v -test.run=PortableBinaries" \
		env PATH="$root/.deps/pocl/bin:$PATH" OCL_DEVICE=cpu OCL_ICD_VENDORS="$root/.deps/pocl/etc/OpenCL/vendors"
	grep -q 'mul.spv taken: true' "$log"
	;;
remote) # two PoCL-Remote servers, one of which is killed
	despite_remote_crash sh scripts/remote.sh bin/cluster -devices remote -n 200000
	despite_remote_crash go test -count=1 -v -tags remote -run Remote -exec "sh '$root/scripts/remote.sh'" ./ocl/cluster
	;;
*)
	echo "job.sh: no job is called $1"
	exit 2
	;;
esac
