# Builds for the platform that it runs on, or for the one given by --platform: amd64 or arm64.
# The builder's glibc is the older one, since the release hands out this binary for other hosts too.
ARG BUILDER_IMAGE=docker.io/library/rust:1.95-bookworm
# It must have CA certificates, libgcc, and a glibc as new as the builder's.
ARG RUNTIME_IMAGE=gcr.io/distroless/cc-debian13:nonroot

# An empty program compiles the dependencies, in a layer that lasts until a manifest changes.
FROM ${BUILDER_IMAGE} AS dependencies
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
RUN mkdir src \
    && touch src/lib.rs \
    && echo 'fn main() {}' > src/main.rs \
    && cargo build --release --locked \
    && rm -r src target/release/settle

FROM dependencies AS build
COPY src src
# COPY keeps modification times, by which cargo would take the empty program to be current.
RUN touch src/lib.rs src/main.rs \
    && cargo build --release --locked

FROM ${RUNTIME_IMAGE}
# The lock file tells scanners which crates the binary has.
COPY LICENSE Cargo.lock /usr/share/doc/settle/
COPY --from=build /build/target/release/settle /usr/local/bin/settle
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/settle"]
