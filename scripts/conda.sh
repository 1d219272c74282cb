#!/bin/sh
# Installs programs that Debian lacks from conda-forge, each into .deps/NAME: conda.sh NAME...
#
#   pocl                   PoCL 6, which has PoCL-Remote and takes SPIR-V. The client of version 7.1 hangs now and then.
#   pocl7                  PoCL 7
#   intel                  Intel's CPU runtime
#   golangci-lint-VERSION  the linter
set -eu
cd "$(dirname "$0")/.."

create() {
	for tool in micromamba mamba conda; do
		if command -v $tool >/dev/null; then
			echo "Installing $* from conda-forge into .deps/$name, with $tool"
			$tool create -y -q -p "$PWD/.deps/$name" --override-channels -c conda-forge "$@"
			return
		fi
	done
	echo "$* comes from conda-forge. Install micromamba, mamba or conda to get it." >&2
	exit 1
}

for name; do
	[ -d ".deps/$name/etc/OpenCL/vendors" ] && continue
	case $name in
	pocl) create 'pocl-cpu=6' 'pocl-remote=6' ;;
	pocl7) create 'pocl-cpu=7' ;;
	intel) create intel-opencl-rt ;;
	golangci-lint-*) create "golangci-lint=${name#golangci-lint-}" ;;
	*) echo "conda.sh: no program is called $name" >&2; exit 2 ;;
	esac
done
