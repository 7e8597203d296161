# The daemon's image, which also brings the hand into workers' pods.
# Its context is a folder with the package superagent_*.deb and a kubectl that suits your cluster.
ARG BASE=debian:12-slim
FROM $BASE
COPY superagent_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/superagent_*.deb \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home superagent
COPY kubectl /usr/local/bin/
USER 1000
ENV SUPERAGENT_CONFIG=/etc/superagent/config.toml
ENTRYPOINT ["superagent"]
CMD ["run"]
