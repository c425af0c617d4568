# A lab's server on one machine. See docs/server.md.
x-falcon: &falcon
  build: {context: .., dockerfile: docker/Dockerfile}
  image: falcon-automl
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://falcon:${POSTGRES_PASSWORD:?set it to letters and digits}@postgres:5432/falcon
    REDIS_URL: redis://redis:6379/0
    FALCON_STORAGE: /srv/files
    FALCON_URL: ${FALCON_URL:-}
    FALCON_QUOTA_GB: ${FALCON_QUOTA_GB:-}
    FALCON_QUOTA_TRIALS: ${FALCON_QUOTA_TRIALS:-}
    # A proxy on the host comes in by Docker's bridge.
    FORWARDED_ALLOW_IPS: 172.16.0.0/12
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker-health: &worker-health
  test: [CMD, falcon-automl, worker, --check]
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  web:
    <<: *falcon
    command: [falcon-automl, serve, --host, 0.0.0.0, --port, "${FALCON_PORT:-8000}", --workers, "0"]
    ports: ["127.0.0.1:${FALCON_PORT:-8000}:${FALCON_PORT:-8000}"]
    volumes: [files:/srv/files, web-home:/var/lib/falcon]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - "from urllib.request import urlopen; urlopen('http://127.0.0.1:${FALCON_PORT:-8000}/healthz')"
      interval: 15s
      timeout: 15s
      start_period: 60s

  cpu-worker:
    <<: *falcon
    command: [falcon-automl, worker, --device, cpu]
    volumes: [files:/srv/files, worker-home:/var/lib/falcon]
    healthcheck: *worker-health

  gpu-worker:
    <<: *falcon
    profiles: [gpu]
    command: [falcon-automl, worker]
    volumes: [files:/srv/files, worker-home:/var/lib/falcon]
    healthcheck: *worker-health
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: falcon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to letters and digits}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, falcon]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that needs keeping.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  files:
  postgres:
  web-home:
  worker-home:
