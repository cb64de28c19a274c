#!/bin/sh
# Starts this pod's Redis. With SENTINELS set, it is a replica unless they name it the primary.
# SELF, FIRST, PEERS and SENTINELS are host:port; REDISCLI_AUTH is the password of every server.
set -eu
. "$(dirname "$0")/common.sh"

role() {
  [ -n "${SENTINELS:-}" ] || return 0
  echo "replica-announce-ip ${SELF%:*}"
  printf 'masterauth %s\n' "$QUOTED_PASSWORD"
  echo "min-replicas-to-write 1"
  echo "min-replicas-max-lag 5"
  echo "repl-diskless-sync-delay 0"
  # A primary that has lost its disk would empty its replicas: it waits until the Sentinels have chosen another.
  while [ "$(primary)" = "$SELF" ] && [ ! -d "$DATA/appendonlydir" ] && a_peer_has_data; do sleep 1; done
  primary=$(primary)
  [ "$primary" = "$SELF" ] || echo "replicaof ${primary%:*} ${primary#*:}"
}

a_peer_has_data() {
  for peer in $PEERS; do
    ask "$peer" DBSIZE | grep -q '^[1-9]' && return 0
  done
  return 1
}

# Redis rewrites its file when a Sentinel changes its role.
umask 077
{
  cat "$(dirname "$0")/redis.conf"
  echo "bind $BIND"
  echo "port ${SELF#*:}"
  echo "dir $DATA"
  printf 'requirepass %s\n' "$QUOTED_PASSWORD"
  role
} > "$DATA/running.conf"
exec sh "$(dirname "$0")/drop-torn-tail.sh" "$DATA" redis-server "$DATA/running.conf"
