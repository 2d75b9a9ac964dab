# From the repository's root: docker build -f deploy/Dockerfile -t countersign .

# The full image has a compiler, for when better-sqlite3 has no ready binary.
FROM node:24-bookworm AS build
WORKDIR /opt/countersign
COPY . .
# `npm ci` also builds.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
# tini passes signals on, and reaps what MCP servers leave behind.
RUN apt-get update && apt-get install -y --no-install-recommends tini && rm -rf /var/lib/apt/lists/* \
  && ln -s /opt/countersign/dist/src/cli/main.js /usr/local/bin/countersign \
  && install -d -o node -g node -m 0700 /data
COPY --from=build /opt/countersign/package.json /opt/countersign/.env.example /opt/countersign/
COPY --from=build /opt/countersign/node_modules /opt/countersign/node_modules
COPY --from=build /opt/countersign/dist /opt/countersign/dist
COPY --from=build /opt/countersign/templates /opt/countersign/templates
COPY --from=build /opt/countersign/data /opt/countersign/data

# Mount countersign.yml and workflows/ here.
WORKDIR /app
ENV NODE_ENV=production DATABASE_URL=/data/countersign.db HOST=0.0.0.0 PORT=3000
# The image's user "node", by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3000
# Not /readyz: a restart does not mend an outage of Slack's.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["tini", "--", "countersign"]
CMD ["start"]
