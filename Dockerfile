# `docker build -t shunt .` compiles shunt. `make dist` makes the same image from its own build.
ARG BASE=debian:13-slim

FROM $BASE AS built
RUN apt-get update && apt-get install --yes --no-install-recommends make
COPY . /source
RUN make -C /source archive && tar --extract --file /source/build/dist/*.tar.gz --directory /

FROM $BASE
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bzip2 ca-certificates curl file git kubectl make openssh-client patch procps python3 \
        python3-pip python3-venv tini tzdata unzip xz-utils zip zstd \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home shunt \
    && install --directory --owner shunt /work /state \
    && ln --symbolic /opt/shunt/bin/shunt /usr/local/bin/shunt
COPY --from=built /shunt /opt/shunt
ENV PATH=/usr/local/bin:/usr/bin:/bin
USER 1000:1000
WORKDIR /work
EXPOSE 8765
ENTRYPOINT ["tini", "--", "shunt"]
CMD ["serve", "--host", "0.0.0.0"]
