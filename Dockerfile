ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/install scripts/
COPY scripts/packages/build scripts/packages/
RUN scripts/install build
COPY . .
ARG CMAKE_OPTIONS
RUN scripts/release deb ${CMAKE_OPTIONS}

FROM ${BASE}
LABEL org.opencontainers.image.title=rdma-exporter org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /src/build-release/*.deb /tmp/
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/*.deb ibverbs-providers \
 && apt-get clean \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/*
# Not nobody: in the host's pid namespace it could signal and inspect the other pods that run as nobody.
USER 59879:59879
EXPOSE 9879
ENTRYPOINT ["/usr/bin/rdma-exporter"]
