# See docs/deploy.md. Only the Prefect UI is published, on loopback and behind a password.
name: forensics

x-app: &app
  image: forensics
  pull_policy: never # The scheduler service builds it for all.
  restart: unless-stopped
  init: true

x-photos: &photos
  type: bind
  source: ${PHOTOS:?Set PHOTOS to the folder of labelled photos}
  target: /photos
  read_only: true

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, in letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, prefect]
      interval: 5s

  prefect:
    <<: *app
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_API_AUTH_STRING: admin:${PREFECT_PASSWORD:?Set PREFECT_PASSWORD}
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/prefect-ui
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
    ports: ["127.0.0.1:4200:4200"]
    networks: [database, prefect]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/health')"]
      interval: 10s
      start_period: 120s

  scheduler:
    <<: *app
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    pull_policy: build
    command: dask scheduler --port 8786 --dashboard-address :8787
    environment:
      # A flow finds the photo that killed a worker; Dask's retries would only kill more.
      DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES: "0"
    networks: [dask]

  worker:
    <<: *app
    command: dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 2GB --no-dashboard
    deploy:
      replicas: ${WORKERS:-2}
    volumes: [*photos, "data:/data"]
    networks: [dask]
    depends_on: [scheduler]

  schedule:
    <<: *app
    command: forensics schedule /etc/forensics/nightly.toml
    # With the same name and home, a new container finds the runs that died with the old one.
    hostname: schedule
    environment:
      PREFECT_HOME: /data/prefect
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: admin:${PREFECT_PASSWORD}
    volumes: [*photos, "data:/data", "./nightly.toml:/etc/forensics/nightly.toml:ro"]
    networks: [dask, prefect]
    depends_on:
      prefect: { condition: service_healthy }
      scheduler: { condition: service_started }

networks:
  database: { internal: true }
  prefect:
  dask:

volumes:
  postgres:
  data:
