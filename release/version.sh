#!/usr/bin/env bash
# Usage: release/version.sh [TAG]
# Prints the version, if the crate, the chart, the GitOps examples and the tag all agree on it.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
expect() {
  grep --quiet --fixed-strings --line-regexp -- "$2" "$1" || {
    echo "Cargo.toml has version $version, but $1 has no line \"$2\"." >&2
    exit 1
  }
}
expect charts/settle/Chart.yaml "version: $version"
expect charts/settle/Chart.yaml "appVersion: $version"
expect deploy/argocd/controller.yaml "    targetRevision: v$version"
expect deploy/flux/controller.yaml "  ref: {tag: v$version}"
if [ "${1:-v$version}" != "v$version" ]; then
  echo "Cargo.toml has version $version, but the tag is $1." >&2
  exit 1
fi
echo "$version"
