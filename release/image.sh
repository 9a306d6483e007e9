#!/usr/bin/env bash
# Usage: release/image.sh FOLDER [ARGUMENTS FOR BUILDAH]
# Builds the image for this machine as the OCI layout FOLDER/image-MACHINE, and packs its binary beside that.
set -euo pipefail
mkdir -p "${1:?name the folder}"
folder=$(realpath "$1")
shift
cd "$(dirname "$0")/.."

version=$(release/version.sh)
commit=$(git rev-parse HEAD)
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
buildah build --tag "localhost/settle:$version" --output "type=local,dest=$files" \
  --label "org.opencontainers.image.version=$version" \
  --label "org.opencontainers.image.revision=$commit" \
  --label org.opencontainers.image.licenses=Apache-2.0 "$@" .
buildah push --quiet "localhost/settle:$version" "oci:$folder/image-$(uname -m)"
release/archive.sh "$folder" "$files/usr/local/bin/settle"
