#!/bin/sh
# Starts this pod's Sentinel. It keeps what it has learnt in its file, on the pod's volume.
set -eu
. "$(dirname "$0")/common.sh"

umask 077
file=$DATA/sentinel.conf
if [ ! -s "$file" ]; then
  primary=$(primary)
  cat > "$file.new" <<END
sentinel resolve-hostnames yes
sentinel announce-hostnames yes
sentinel announce-ip ${SELF%:*}
sentinel monitor bureau ${primary%:*} ${primary#*:} 2
sentinel down-after-milliseconds bureau $DOWN_AFTER_MS
sentinel failover-timeout bureau $((DOWN_AFTER_MS * 3))
END
  mv "$file.new" "$file"
fi

# These may have changed since the file was written.
{
  grep -vE '^(bind|port|dir|requirepass|user|sentinel auth-pass) ' "$file"
  echo "bind $BIND"
  echo "port ${SELF#*:}"
  echo "dir $DATA"
  printf 'requirepass %s\nsentinel auth-pass bureau %s\n' "$QUOTED_PASSWORD" "$QUOTED_PASSWORD"
} > "$file.new"
mv "$file.new" "$file"
exec redis-server "$file" --sentinel
