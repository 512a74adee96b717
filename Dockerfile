ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
# The dependencies get a layer of their own, which lasts until the manifests change.
COPY Cargo.toml Cargo.lock ./
COPY testbed/Cargo.toml testbed/
RUN mkdir src testbed/src \
 && echo 'fn main() {}' | tee src/main.rs testbed/src/main.rs > testbed/src/lib.rs \
 && cargo build --release --locked --package moorline
COPY build.rs ./
COPY catalogue/descriptors catalogue/descriptors
COPY src src
# /runtime gets the program, the few libraries that it links to, and the CA roots.
RUN touch src/main.rs \
 && cargo build --release --locked --package moorline \
 && install -D target/release/moorline /runtime/usr/local/bin/moorline \
 && for file in /etc/ssl/certs/ca-certificates.crt $(ldd target/release/moorline | grep -o '/[^ ]*'); do \
      install -D "$file" "/runtime$file"; \
    done

FROM ${RUNTIME_IMAGE}
COPY --from=build /runtime/ /
# Otherwise glibc gives each thread a heap, and what one has freed is of no use to the others.
ENV MALLOC_ARENA_MAX=1
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/moorline"]
CMD ["run"]
