# Three NATS nodes, with a copy of each stream on every one: make up CLUSTER=1
x-routes: &routes
  PAWL_PASSWORD_ROUTE: ${PAWL_PASSWORD_ROUTE}
  PAWL_ROUTES: >-
    ["nats://route:${PAWL_PASSWORD_ROUTE}@nats:6222",
    "nats://route:${PAWL_PASSWORD_ROUTE}@nats-2:6222",
    "nats://route:${PAWL_PASSWORD_ROUTE}@nats-3:6222"]

x-clustered: &clustered
  environment:
    PAWL_NATS_URL: nats://nats:4222,nats://nats-2:4222,nats://nats-3:4222

services:
  nats:
    command: [nats-server, --config, /etc/nats/cluster.conf, --name, nats-1]
    environment: *routes
    volumes: ["bus-1:/data"]

  nats-2:
    extends: {file: compose.yaml, service: nats}
    command: [nats-server, --config, /etc/nats/cluster.conf, --name, nats-2]
    environment: *routes
    volumes: ["bus-2:/data"]
    ports: !override ["127.0.0.1:${PAWL_NATS_PORT_2:-4223}:4222"]

  nats-3:
    extends: {file: compose.yaml, service: nats}
    command: [nats-server, --config, /etc/nats/cluster.conf, --name, nats-3]
    environment: *routes
    volumes: ["bus-3:/data"]
    ports: !override ["127.0.0.1:${PAWL_NATS_PORT_3:-4224}:4222"]

  provision:
    <<: *clustered
    command: [provision, --replicas, "3"]
    depends_on:
      nats-2: {condition: service_healthy}
      nats-3: {condition: service_healthy}

  detector: *clustered
  planner: *clustered
  toolexec: *clustered
  verifier: *clustered
  scorer: *clustered
  ledger: *clustered

volumes:
  bus-1:
  bus-2:
  bus-3:
