# A tag vX.Y.Z publishes ghcr.io/OWNER/REPOSITORY:X.Y.Z, and a release with a chart that uses it.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  ci:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  names:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      image: ${{ steps.names.outputs.image }}
      version: ${{ steps.names.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: names
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          if [ "v$version" != "$GITHUB_REF_NAME" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version."
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_OUTPUT"

  # Each on its own architecture, since compiling under emulation is slow.
  image:
    needs: [ci, names]
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions:
      contents: read
      packages: write
    env:
      TAG: ${{ needs.names.outputs.image }}:${{ needs.names.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag "$TAG" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - run: docker run --rm --read-only --cap-drop ALL "$TAG" --version
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: docker push "$TAG"

  manifest:
    needs: [names, image]
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    env:
      TAG: ${{ needs.names.outputs.image }}:${{ needs.names.outputs.version }}
    steps:
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: docker buildx imagetools create --tag "$TAG" "$TAG-amd64" "$TAG-arm64"

  chart:
    needs: [names, manifest]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      IMAGE: ${{ needs.names.outputs.image }}
      VERSION: ${{ needs.names.outputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: yq --inplace '.image.repository = strenv(IMAGE)' charts/settle/values.yaml
      - run: helm package charts/settle --version "$VERSION" --app-version "$VERSION"
      - run: gh release create "$GITHUB_REF_NAME" "settle-$VERSION.tgz" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
