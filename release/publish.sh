#!/usr/bin/env bash
# Usage: ./dev publish FOLDER REGISTRY/OWNER SOURCE_URL BUILDER_URL
# Takes what image.sh and archive.sh have left in FOLDER, from any number of machines. It pushes and signs
# REGISTRY/OWNER/settle and REGISTRY/OWNER/charts/settle, and leaves the release's files in FOLDER/assets.
# cosign signs without a key, unless its variables, such as COSIGN_KEY, say otherwise.
set -euo pipefail
folder=$(realpath "${1:?name the folder}") owner=${2:?name the registry and owner}
source_url=${3:?name the URL of the source} builder_url=${4:?name the URL of the builder}
cd "$(dirname "$0")/.."

version=$(release/version.sh)
commit=$(git rev-parse HEAD)
image=$owner/settle assets=$folder/assets work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir "$assets"
cp "$folder"/settle_*.tar.gz "$assets"

# The build makes this statement about itself, which is SLSA's build level 1.
cat > "$work/provenance.json" << END
{
  "buildDefinition": {
    "buildType": "$source_url/blob/v$version/docs/release.md",
    "externalParameters": {"tag": "v$version"},
    "resolvedDependencies": [{"uri": "git+$source_url", "digest": {"gitCommit": "$commit"}}]
  },
  "runDetails": {"builder": {"id": "$builder_url"}}
}
END
sign() {
  cosign sign --yes --recursive "$1"
  cosign attest --yes --type slsaprovenance1 --predicate "$work/provenance.json" "$1"
}

manifests=()
for layout in "$folder"/image-*; do
  pushed=$(crane push "$layout" "$image:$version-${layout##*-}")
  sbom=$assets/settle_${version}_${layout##*/}.spdx.json
  SYFT_CHECK_FOR_APP_UPDATE=false syft --quiet "oci-dir:$layout" --source-name "$image" --source-version "$version" \
    --select-catalogers +rust-cargo-lock-cataloger --output "spdx-json=$sbom"
  cosign attest --yes --type spdxjson --predicate "$sbom" "$pushed"
  manifests+=(--manifest "$pushed")
done
crane index append --tag "$image:$version" "${manifests[@]}"
digest=$(crane digest "$image:$version")
sign "$image@$digest"

# The chart names the image by its tag, since a digest would win over a tag that its user sets.
cp -r charts/settle deploy "$work"
sed -i "s|^  repository: .*|  repository: $image|" "$work/settle/values.yaml"
helm package "$work/settle" --destination "$assets"
plain_http=false
[[ $owner == localhost:* ]] && plain_http=true
helm push "$assets/settle-$version.tgz" "oci://$owner/charts" --plain-http="$plain_http"
sign "$owner/charts/settle@$(crane digest "$owner/charts/settle:$version")"

sed -i "s|^    newName: .*|    newName: $image\n    newTag: $version\n    digest: $digest|" "$work/deploy/kustomization.yaml"
kubectl kustomize "$work/deploy" > "$assets/install.yaml"

cd "$assets"
sha256sum -- * > "$work/checksums.txt"
mv "$work/checksums.txt" .
cosign sign-blob --yes --bundle checksums.txt.sigstore.json checksums.txt
cosign attest-blob --yes --type slsaprovenance1 --predicate "$work/provenance.json" \
  --bundle provenance.sigstore.json checksums.txt
