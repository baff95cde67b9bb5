FROM golang:1.26-bookworm AS build
ARG GOPROXY
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG RELEASE COMMIT
RUN cli=github.com/pawl-dev/pawl/internal/app/cli \
 && CGO_ENABLED=0 go build -trimpath -ldflags="-s -X $cli.release=$RELEASE -X $cli.commit=$COMMIT" -o /pawl ./cmd/pawl

FROM node:22-bookworm-slim AS node

FROM rust:1-slim-bookworm AS rust
RUN rustup component add clippy rustfmt

FROM debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git openssh-client \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home pawl
ENV PAWL_LISTEN=:9464 XDG_CONFIG_HOME=/etc
WORKDIR /home/pawl
ENTRYPOINT ["pawl"]

# For toolexec and the verifier, which run workspaces' code.
FROM base AS worker
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap g++ gcc libc6-dev make python3 python3-venv \
      cmake ninja-build default-jdk-headless maven \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/go /usr/local/go
COPY --from=node /usr/local /usr/local
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo/bin /usr/local/cargo/bin
ENV RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/go/bin:/usr/local/cargo/bin:$PATH
# A declared check finds them here, even in a workspace that has no project in their language.
RUN ln -s /usr/local/go/bin/* "$(rustc --print sysroot)"/bin/* /usr/local/bin
COPY --from=build /pawl /usr/local/bin/pawl
USER pawl

# For the other four.
FROM base AS service
COPY --from=build /pawl /usr/local/bin/pawl
USER pawl
