#!/bin/sh
# Runs every test. `make test` installs what they need first.
set -eu
cd "$(dirname "$0")/.."
step() { printf '\n== %s\n' "$*"; }

# PoCL-Remote 6 now and then writes a time over its caller's stack. A command that dies in the driver gets three more tries.
despite_remote_crash() {
	for try in 1 2 3 4; do
		"$@" >bin/remote.log 2>&1 && { cat bin/remote.log; return; }
		grep -q 'signal arrived during cgo execution' bin/remote.log || break
		echo "try $try died in the driver"
	done
	cat bin/remote.log
	return 1
}

step "tests on the default device"
go test -timeout 40m ./...

# The race detector's tests run beside the next steps, which would often leave a core idle.
mkdir -p bin
CGO_ENABLED=1 go test -race -p 1 -timeout 30m -run 'Goroutines|Stream|LargerThan|Start|Closing|Buffers|Concurrent|Random(Views|Splits)|Fail|Fake|Scratch' \
	./ocl ./ocl/buffers ./ocl/cluster ./ocl/device ./ocl/launch ./ocl/linalg ./ocl/program ./internal/kit ./internal/rt >bin/race.log 2>&1 &
race=$!
trap wait EXIT

step "examples, also under Oclgrind"
go build -o bin/ ./examples/...
for example in vecmul matmul nbody jacobi precompiled generated cluster; do
	bin/$example
	OCL_CHECK=all bin/$example >/dev/null # each checks its own results
done
OCL_CACHE=off bin/tune -n 256 -plot bin/tune.png >bin/tune.log
cat bin/tune.log
grep -q '^rejected: wrong .* failed its check' bin/tune.log
for example in vecmul "matmul -m 37 -k 20 -n 51" "nbody -n 32 -steps 20" "jacobi -n 8" precompiled; do
	# shellcheck disable=SC2086 # the example's flags
	sh scripts/oclgrind.sh bin/$example
done

step "the benchmark's checks"
go run ./bench -small -rounds 1

step "a module outside the checkout"
sh scripts/outside.sh

step "tests under Oclgrind"
# The search for races inside a kernel costs by the bytes of all buffers. These tests hold large ones, and would take a
# minute each. Their subject is the host's side, so they get Oclgrind's other checks alone.
large='^(TestUnreachableThingsAreFreed|TestEveryRouteFromManyGoroutines)$'
go test -short -timeout 40m -run "$large" -exec "sh '$PWD/scripts/oclgrind.sh' --no-races" ./ocl/device ./ocl/launch
go test -short -timeout 40m -skip "$large" -exec "sh '$PWD/scripts/oclgrind.sh'" \
	./ocl ./ocl/buffers ./ocl/device ./ocl/launch ./ocl/linalg ./ocl/program ./internal/kit ./internal/rt ./internal/trace ./internal/clc/instrument \
	./examples/blur

# The packages whose tests call a driver.
on_driver="./ocl/... ./cmd/oclrun ./examples/... ./internal/cl/... ./internal/cltest/... ./internal/kit ./internal/rt ./internal/trace ./internal/bounds/oracle ./internal/clc/instrument"
for driver in intel pocl7; do
	if [ -d .deps/$driver ]; then
		step "short tests on $driver"
		# shellcheck disable=SC2086 # one word a package
		go test -short -timeout 20m -exec "sh '$PWD/scripts/on.sh' $driver" $on_driver
	else
		step "LEFT OUT: $driver, which needs micromamba, mamba or conda"
	fi
done

if [ -d .deps/intel ]; then
	step "short tests under the strict layer, over Intel's runtime"
	# shellcheck disable=SC2086 # one word a package
	OCLTEST_STRICT=1 go test -count=1 -short -timeout 20m -exec "sh '$PWD/scripts/on.sh' intel" $on_driver

	step "short tests with every access checked, on Intel's runtime"
	OCL_CHECK=all go test -count=1 -short -timeout 20m -exec "sh '$PWD/scripts/on.sh' intel" \
		./ocl ./ocl/buffers ./ocl/cluster ./ocl/launch ./ocl/linalg ./ocl/program ./ocl/tune ./examples/...
else
	step "LEFT OUT: the strict layer and OCL_CHECK=all, which run over Intel's runtime"
fi

step "race detector"
wait $race || { cat bin/race.log; exit 1; }
cat bin/race.log

if [ -x .deps/pocl/bin/pocld ]; then
	step "SPIR-V, on PoCL 6"
	go test -c -o bin/program.test ./ocl/program
	(cd ocl/program && PATH=$PWD/../../.deps/pocl/bin:$PATH OCL_DEVICE=cpu OCL_ICD_VENDORS=$PWD/../../.deps/pocl/etc/OpenCL/vendors \
		../../bin/program.test -test.v -test.run PortableBinaries >../../bin/spirv.log) || { cat bin/spirv.log; exit 1; }
	grep 'mul.spv taken: true' bin/spirv.log

	step "two PoCL-Remote servers, one of which is killed"
	despite_remote_crash sh scripts/remote.sh bin/cluster -devices remote -n 200000
	despite_remote_crash go test -count=1 -v -tags remote -run Remote -exec "sh '$PWD/scripts/remote.sh'" ./ocl/cluster
else
	step "LEFT OUT: SPIR-V and PoCL-Remote, which need micromamba, mamba or conda"
fi
