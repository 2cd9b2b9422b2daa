# One image for `reweave serve` and `reweave worker`. Temporal's native code needs glibc, so Alpine will not do.
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund \
  && npm run build \
  && npm pack --ignore-scripts \
  && mv reweave-*.tgz /reweave.tgz

FROM node:24-bookworm-slim
# Temporal's worker reads the system's certificates, and a `snapshot` needs Git.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/reweave
COPY --from=build /reweave.tgz .
RUN npm install --prefix . --ignore-scripts --no-audit --no-fund ./reweave.tgz \
    @temporalio/activity@1.28 @temporalio/client@1.28 @temporalio/worker@1.28 @temporalio/workflow@1.28 \
  && npm cache clean --force \
  && install -d -o node -g node /project
ENV PATH=/opt/reweave/node_modules/.bin:$PATH NODE_ENV=production
USER node
WORKDIR /project
EXPOSE 4000
ENTRYPOINT ["reweave"]
CMD ["serve", "--host", "0.0.0.0"]
