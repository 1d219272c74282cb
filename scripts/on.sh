#!/bin/sh
# Runs a command whose only driver is one that conda.sh has installed: on.sh NAME COMMAND...
set -eu
prefix=$(cd "$(dirname "$0")/.." && pwd)/.deps/$1
if [ ! -d "$prefix/etc/OpenCL/vendors" ]; then
	echo "on.sh: $1 isn't installed; run sh scripts/conda.sh $1" >&2
	exit 2
fi
shift
unset OCL_DEVICE OCL_LIBRARY OCL_ICD_FILENAMES
# PoCL looks for its linker on the PATH.
OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors PATH=$PATH:$prefix/bin exec "$@"
