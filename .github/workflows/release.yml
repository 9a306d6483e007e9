# A tag vX.Y.Z publishes what docs/release.md lists. The steps are the scripts in release/.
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

  # Each build runs on its own architecture, since compiling under emulation is slow.
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: release/version.sh "$GITHUB_REF_NAME"
      - if: runner.os == 'Linux'
        run: release/image.sh dist --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - if: runner.os == 'macOS'
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo build --release --locked
          release/archive.sh dist target/release/settle
      - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # for the release
      packages: write # for the image and the chart
      id-token: write # for signing without a key
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0
        with:
          path: dist
          merge-multiple: true
      - run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
      - run: >-
          ./dev publish dist "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF"
      - run: gh release create "$GITHUB_REF_NAME" dist/assets/* --verify-tag --generate-notes
