# A cluster on one host, to try: DATABASE_PASSWORD=… docker compose up --build
# Its Temporal is the development server. See docs/cluster.md for production.
name: reweave

x-reweave: &reweave
  build: .
  init: true
  restart: unless-stopped
  # Long enough for a step that is not safe to repeat to end.
  stop_grace_period: 2m
  # Providers' keys.
  env_file: [{ path: .env, required: false }]
  environment:
    DATABASE_PASSWORD: ${DATABASE_PASSWORD:?Choose a password for PostgreSQL}
  configs: [{ source: settings, target: /project/reweave.yaml }]
  volumes: ["${WORKFLOWS:-./examples/starter/workflows}:/project/workflows:ro"]
  depends_on:
    postgres: { condition: service_healthy }
    temporal: { condition: service_started }

services:
  serve:
    <<: *reweave
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:4000:4000"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 10s

  worker:
    <<: *reweave
    command: [worker]
    deploy: { replicas: 3 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: reweave
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Choose a password for PostgreSQL}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reweave]
      interval: 2s
      retries: 30

  temporal:
    image: temporalio/temporal
    restart: unless-stopped
    command: [server, start-dev, --headless, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes: ["temporal:/home/temporal"]

configs:
  settings:
    content: |
      database: "postgresql://reweave:{{ secrets.DATABASE_PASSWORD }}@postgres/reweave"
      temporal: { address: "temporal:7233" }
      publicUrl: http://127.0.0.1:4000

volumes:
  postgres:
  temporal:
