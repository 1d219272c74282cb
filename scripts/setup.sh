#!/bin/sh
# Installs what a make target needs and doesn't have: setup.sh demo|test|bench|cluster
set -eu
cd "$(dirname "$0")/.."
target=$1
missing=

command -v go >/dev/null || { echo "Install Go first: https://go.dev/dl" >&2; exit 1; }

# need PACKAGES TEST...: the packages are missing unless the test succeeds.
need() {
	packages=$1
	shift
	"$@" >/dev/null 2>&1 || missing="$missing $packages"
}
has() { command -v "$1"; }
compiles() { echo "#include <$1>" | cc -E -; }

mkdir -p bin
go build -o bin/oclrun ./cmd/oclrun
if [ "$target" = demo ]; then
	need "ocl-icd-libopencl1 pocl-opencl-icd" bin/oclrun devices
else
	# Some tests and figures are about PoCL itself.
	need "ocl-icd-libopencl1 pocl-opencl-icd" sh -c 'bin/oclrun devices | grep -q "Portable Computing Language"'
fi
if [ "$target" = test ] || [ "$target" = bench ]; then
	need "gcc libc6-dev" compiles stdio.h
	need "ocl-icd-opencl-dev" compiles CL/cl.h
fi
if [ "$target" = test ]; then
	need oclgrind has oclgrind
	need cpp has cpp
	need git has git
	need python3-numpy /usr/bin/python3 -c 'import numpy'
fi
if [ "$target" = bench ]; then
	need libclblast1 sh -c '/sbin/ldconfig -p | grep -q libclblast'
	need "python3-pyopencl python3-mako" /usr/bin/python3 -c 'import pyopencl, mako'
	need "g++ libboost-dev" sh -c 'echo "#include <boost/compute/version.hpp>" | c++ -E -x c++ -'
fi
if [ "$target" = test ] || [ "$target" = cluster ]; then
	need iproute2 has ip
	need util-linux has unshare
fi

if [ -n "$missing" ]; then
	if ! command -v apt-get >/dev/null; then
		echo "make $target needs these, as Debian names them; install your system's equivalents:$missing" >&2
		exit 1
	fi
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	echo "make $target is about to install, with ${sudo:+sudo }apt-get:$missing"
	$sudo apt-get update -qq
	# shellcheck disable=SC2086 # one word a package
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
fi

if [ "$target" = test ]; then
	sh scripts/corpus.sh
fi
if [ "$target" = cluster ]; then
	sh scripts/conda.sh pocl
elif [ "$target" = test ] && ! sh scripts/conda.sh pocl pocl7 intel; then
	[ -z "${CI-}" ] || exit 1
	echo "The tests on the drivers that are missing will be left out." >&2
fi
