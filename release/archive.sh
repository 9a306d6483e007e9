#!/usr/bin/env bash
# Usage: release/archive.sh FOLDER BINARY
# Packs a binary for this machine as FOLDER/settle_VERSION_OS_ARCH.tar.gz.
set -euo pipefail
folder=${1:?name the folder} binary=${2:?name the binary} root=$(dirname "$0")/..

version=$("$root/release/version.sh")
if [ "$("$binary" --version)" != "settle $version" ]; then
  echo "$binary is not Settle $version." >&2
  exit 1
fi
platform=$(uname -sm | tr 'A-Z ' 'a-z_' | sed 's/x86_64/amd64/; s/aarch64/arm64/')
contents=$(mktemp -d)
trap 'rm -r "$contents"' EXIT
cp "$binary" "$contents/settle"
cp "$root/LICENSE" "$contents"
mkdir -p "$folder"
tar -czf "$folder/settle_${version}_$platform.tar.gz" -C "$contents" settle LICENSE
