# PostgreSQL, two nodes and a balancer on port 8000. See docs/running/deploying.md.
name: parlour

x-node: &node
  build: .
  env_file: # every PARLOUR_* setting in it reaches the nodes
    - path: .env
      required: false
  environment:
    PARLOUR_HOST: 0.0.0.0 # fixed, since the balancer relies on both
    PARLOUR_PORT: "8000"
    PARLOUR_DATABASE_URL: ${PARLOUR_DATABASE_URL:-postgresql://parlour@database/parlour}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD, here or in a file named .env}
    PARLOUR_PUBLIC_URL: ${PARLOUR_PUBLIC_URL:-}
    PARLOUR_TRUSTED_PROXIES: 172.29.84.2,${PARLOUR_TRUSTED_PROXIES:-}
    PARLOUR_SHUTDOWN_DELAY_SECONDS: ${PARLOUR_SHUTDOWN_DELAY_SECONDS:-3}
  depends_on:
    database:
      condition: service_healthy
  stop_grace_period: 30s
  restart: unless-stopped

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: parlour
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, parlour]
      interval: 2s
      retries: 30
    restart: unless-stopped

  node1: *node
  node2: *node

  balancer:
    image: haproxy:3.0
    ports:
      - "${PORT:-8000}:8000"
    configs:
      - source: balancer
        target: /usr/local/etc/haproxy/haproxy.cfg
    networks:
      default:
        ipv4_address: 172.29.84.2
    depends_on: [node1, node2]
    restart: unless-stopped

configs:
  balancer:
    content: |
      global
        maxconn 8000
      resolvers local
        parse-resolv-conf
      defaults
        mode http
        timeout connect 2s
        timeout http-request 30s
        timeout client 60s
        timeout server 60s
        retries 3
        option redispatch 1
      listen parlour
        bind :8000
        # Appends the peer's address. A node reads the list from its end, and stops at the first that it does not trust.
        option forwardfor
        option httpchk GET /readyz
        default-server check inter 1s fall 2 rise 1 resolvers local init-addr last,libc,none
        server node1 node1:8000
        server node2 node2:8000

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.84.0/24
          gateway: 172.29.84.1
          ip_range: 172.29.84.128/25

volumes:
  database:
