#!/bin/sh
# drop-torn-tail.sh DATA COMMAND...
# Drops the write that a crash cut short from the end of Redis's append-only file, and then runs the command.
# Left to itself, Redis keeps that transaction's MULTI, and after the next write and restart applies half a script.
set -eu
folder=$1/appendonlydir
shift

file=$folder/$(sed -n 's/^file \([^ ]*\) .*type i.*/\1/p' "$folder/appendonly.aof.manifest" 2>/dev/null | tail -n 1)
# Where the last whole transaction ends.
report=$([ ! -f "$file" ] || redis-check-aof "$file" | LC_ALL=C tr -cd '[:print:]\n')
end=$(echo "$report" | sed -n 's/.*ok_up_to=\([0-9]*\).*/\1/p')
if [ -n "$end" ] && torn=$(($(wc -c < "$file") - end)) && [ "$torn" -gt 0 ]; then
  # Where the checker stopped, unless it ran out of file. Up to there, it took no stored text for a command.
  fault=$(echo "$report" | sed -n '/Expected to read/d; s/^0x *\([0-9a-f]*\): .*/\1/p' | head -n 1)
  if [ -n "$fault" ] && tail -c "+$((0x$fault + 1))" "$file" | LC_ALL=C tr '\r\n' '~~' | grep -aqF '*1~~$4~~EXEC~~'; then
    echo "bureau: $file is damaged at byte $end, and whole writes follow, so nothing was dropped" >&2
  else
    truncate -s "$end" "$file"
    sync "$file"
    echo "bureau: dropped a write that was cut short: the last $torn bytes of $file" >&2
  fi
fi
exec "$@"
