# One loam-server. Build it from the repository's root, with the world that it is to serve:
#
#   docker build -f deploy/Dockerfile --build-arg WORLD=godot/data/world.json -t loam-server .
FROM rust:1.95.0-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY rust rust
RUN cargo build --locked --release -p loam-server --bin loam-server

FROM debian:bookworm-slim
ARG WORLD=godot/data/world.json
COPY --from=build /src/target/release/loam-server /usr/local/bin/
COPY ${WORLD} /world.json
USER 65534:65534
EXPOSE 7777
ENTRYPOINT ["loam-server", "--bind", "0.0.0.0:7777", "--world", "/world.json"]
