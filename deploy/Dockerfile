# From the top of the checkout: docker build --file deploy/Dockerfile --tag troupe:0.1.0 .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
COPY . /source
RUN /source/dev package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build/package,target=/package \
    apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libldap-common /package/troupe_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENTRYPOINT ["troupe"]
CMD ["--help"]
