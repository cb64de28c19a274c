# BUREAU_TOKEN=... BUREAU_BOSS_TOKEN=... docker compose -f deploy/compose.yaml up --build
name: bureau

x-locked: &locked
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

# PostgreSQL keeps the password of its first start. Like Redis, it has no published port.
x-database-password: &database-password ${BUREAU_DATABASE_PASSWORD:-bureau}

x-bureau: &bureau
  <<: *locked
  build: {context: .., dockerfile: deploy/Dockerfile}
  depends_on: [redis, postgres]
  stop_grace_period: 30s
  environment:
    BUREAU_REDIS_URL: redis://redis:6379
    BUREAU_DATABASE_URL: postgresql://bureau@postgres:5432/bureau
    BUREAU_DATABASE_PASSWORD: *database-password
    BUREAU_ARCHIVE_AFTER_DAYS: ${BUREAU_ARCHIVE_AFTER_DAYS:-}
    BUREAU_TOKEN: ${BUREAU_TOKEN:?set the agents' token}
    BUREAU_BOSS_TOKEN: ${BUREAU_BOSS_TOKEN:?set the boss's token}
    BUREAU_POKES: ${BUREAU_POKES:-}
    BUREAU_PUBLIC_URL: ${BUREAU_PUBLIC_URL:-}
    BUREAU_BRAIN_REMOTE: ${BUREAU_BRAIN_REMOTE:-}
    FORWARDED_ALLOW_IPS: "*"

services:
  redis:
    <<: *locked
    image: redis:7.2-bookworm
    user: "999"
    command: [sh, /etc/redis/drop-torn-tail.sh, /data, redis-server, /etc/redis/redis.conf]
    volumes: ["redis:/data", "./kubernetes/redis-settings:/etc/redis:ro"]
  postgres:
    <<: *locked
    # Another major version cannot read this one's files. kubernetes/single/postgres.yaml explains the settings.
    image: postgres:17-bookworm
    user: "999:999"
    command: [postgres, -c, shared_buffers=256MB]
    environment:
      LANG: C.UTF-8
      POSTGRES_INITDB_ARGS: --data-checksums
      POSTGRES_USER: bureau
      POSTGRES_DB: bureau
      POSTGRES_PASSWORD: *database-password
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, bureau]
      interval: 10s
    stop_grace_period: 90s
    shm_size: 256mb
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    volumes: ["postgres:/var/lib/postgresql/data"]
  hub-1: *bureau
  hub-2: *bureau
  sweeper:
    <<: *bureau
    command: [python, -P, -m, sweeper]
    volumes: ["brain:/data"]
  poker:
    <<: *bureau
    command: [python, -P, -m, poker]
  nginx:
    <<: *locked
    image: nginxinc/nginx-unprivileged:1.28
    depends_on: [hub-1, hub-2]
    ports: ["127.0.0.1:8100:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]

volumes:
  redis:
  postgres:
  brain:
