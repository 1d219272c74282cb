#!/bin/sh
# Installs conda-forge's PoCL 6 into .deps/pocl. Unlike Debian's, it has
# PoCL-Remote and takes SPIR-V. The client of version 7.1 hangs now and then.
set -eu
cd "$(dirname "$0")/.."
[ -x .deps/pocl/bin/pocld ] && exit 0
for tool in micromamba mamba conda; do
	if command -v $tool >/dev/null; then
		echo "Installing PoCL-Remote from conda-forge into .deps/pocl, with $tool"
		exec $tool create -y -q -p "$PWD/.deps/pocl" --override-channels -c conda-forge 'pocl-cpu=6' 'pocl-remote=6'
	fi
done
echo "PoCL-Remote comes from conda-forge. Install micromamba, mamba or conda to get it." >&2
exit 1
