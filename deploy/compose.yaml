name: pawl

x-settings: &settings
  PAWL_NATS_URL: nats://nats:4222
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-service: &service
  <<: *confined
  image: pawl-service
  pull_policy: never
  init: true
  read_only: true
  volumes: [/home/pawl, /tmp, "./config:/etc/pawl:ro"]
  depends_on:
    provision: {condition: service_completed_successfully}
  healthcheck:
    test: [CMD, curl, -fsS, "http://localhost:9464/readyz"]
    interval: 5s
    start_period: 1m

x-worker: &worker
  <<: *service
  image: ${PAWL_WORKER_IMAGE:-pawl-worker}
  pids_limit: 8192
  # A sandbox makes user namespaces and mounts its own /proc, which Docker's defaults forbid. It needs no capability.
  security_opt: ["no-new-privileges:true", "seccomp=./seccomp.json", "systempaths=unconfined", "apparmor=unconfined"]

services:
  nats:
    <<: *confined
    image: nats:2.15-alpine
    command: [nats-server, --config, /etc/nats/nats.conf]
    environment:
      PAWL_PASSWORD_ADMIN: ${PAWL_PASSWORD_ADMIN:?run make up, which writes the credentials}
      PAWL_PASSWORD_CLIENT: ${PAWL_PASSWORD_CLIENT}
      PAWL_PASSWORD_DETECTOR: ${PAWL_PASSWORD_DETECTOR}
      PAWL_PASSWORD_PLANNER: ${PAWL_PASSWORD_PLANNER}
      PAWL_PASSWORD_TOOLEXEC: ${PAWL_PASSWORD_TOOLEXEC}
      PAWL_PASSWORD_VERIFIER: ${PAWL_PASSWORD_VERIFIER}
      PAWL_PASSWORD_SCORER: ${PAWL_PASSWORD_SCORER}
      PAWL_PASSWORD_LEDGER: ${PAWL_PASSWORD_LEDGER}
    volumes: ["./nats:/etc/nats:ro", "bus:/data"]
    ports: ["127.0.0.1:${PAWL_NATS_PORT:-4222}:4222"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 2s
      start_period: 2m

  # It also runs the commands that need the admin's rights: docker compose run --rm provision ledger gc
  provision:
    <<: *service
    restart: "no"
    command: [provision]
    environment:
      <<: *settings
      PAWL_NATS_USER: admin
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_ADMIN}
    depends_on:
      nats: {condition: service_healthy}
    healthcheck: {disable: true}

  detector:
    <<: *service
    command: [serve, detector]
    environment:
      <<: *settings
      PAWL_NATS_USER: detector
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_DETECTOR}
    env_file: [{path: detector.env, required: false}]

  planner:
    <<: *service
    command: [serve, planner]
    environment:
      <<: *settings
      PAWL_NATS_USER: planner
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_PLANNER}
      PAWL_SIGNING_KEY: ${PAWL_SIGNING_KEY}
    env_file: [{path: planner.env, required: false}]

  toolexec:
    <<: *worker
    command: [serve, toolexec]
    environment:
      <<: *settings
      PAWL_NATS_USER: toolexec
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_TOOLEXEC}
    env_file: [{path: toolexec.env, required: false}]

  verifier:
    <<: *worker
    command: [serve, verifier]
    environment:
      <<: *settings
      PAWL_NATS_USER: verifier
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_VERIFIER}
    env_file: [{path: verifier.env, required: false}]

  scorer:
    <<: *service
    command: [serve, scorer]
    environment:
      <<: *settings
      PAWL_NATS_USER: scorer
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_SCORER}

  ledger:
    <<: *service
    command: [serve, ledger]
    environment:
      <<: *settings
      PAWL_NATS_USER: ledger
      PAWL_NATS_PASSWORD: ${PAWL_PASSWORD_LEDGER}
      PAWL_DASHBOARD_TOKEN: ${PAWL_DASHBOARD_TOKEN}
    volumes: ["ledger:/home/pawl", /tmp, "./config:/etc/pawl:ro"]
    ports: ["127.0.0.1:${PAWL_DASHBOARD_PORT:-7295}:9464"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    volumes: ["./prometheus:/etc/prometheus:ro", "metrics:/prometheus"]
    ports: ["127.0.0.1:${PAWL_PROMETHEUS_PORT:-9090}:9090"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 5s
      start_period: 1m

  # It keeps the latest traces, in memory.
  jaeger:
    <<: *confined
    image: jaegertracing/jaeger:2.12.0
    ports: ["127.0.0.1:${PAWL_JAEGER_PORT:-16686}:16686"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:16686/"]
      interval: 5s
      start_period: 1m

volumes:
  bus:
  ledger:
  metrics:
