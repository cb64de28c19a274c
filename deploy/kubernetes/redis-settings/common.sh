QUOTED_PASSWORD=\"$(printf '%s' "$REDISCLI_AUTH" | sed 's/["\\]/\\&/g')\"

# ask HOST:PORT COMMAND...
ask() {
  server=$1
  shift
  timeout 2 redis-cli -h "${server%:*}" -p "${server#*:}" --raw "$@" 2>/dev/null || true
}

# The primary as a Sentinel sees it; or, when none is up, as this pod's last saw it; or else the first pod.
primary() {
  {
    for sentinel in $SENTINELS; do ask "$sentinel" SENTINEL get-master-addr-by-name bureau | paste -sd: -; done
    sed -n 's/^sentinel monitor bureau \([^ ]*\) \([0-9]*\) .*/\1:\2/p' "$DATA/sentinel.conf" 2>/dev/null || true
    echo "$FIRST"
  } | grep -E '^[^ :]+:[0-9]+$' | sed -n 1p
}
