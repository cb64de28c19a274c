#!/bin/sh
# The reference connector: one call to the hub. Prints the reply; exits 1 on a refusal, 2 on any other fault.
#
#   bureau.sh METHOD PATH [field=value ...]    the fields are the query of a GET, and otherwise a JSON body
#   bureau.sh METHOD PATH -                    the JSON body is on standard input
set -u
if [ $# -lt 2 ] || [ -z "${BUREAU_TOKEN:-}" ]; then
  echo "usage: BUREAU_TOKEN=... [BUREAU_URL=...] $0 METHOD PATH [field=value ... | -]" >&2
  exit 2
fi
method=$(echo "$1" | tr a-z A-Z) base=${BUREAU_URL:-http://127.0.0.1:8100}
url=${base%/}/${2#/}
shift 2

as_json() {
  LC_ALL=C awk 'function quoted(text,  out, at, letter) {
      for (at = 1; at <= length(text); at++) {
        letter = substr(text, at, 1)
        out = out (letter in escaped ? escaped[letter] : letter)
      }
      return "\"" out "\""
    }
    BEGIN {
      for (code = 1; code < 32; code++) escaped[sprintf("%c", code)] = sprintf("\\u%04x", code)
      escaped["\""] = "\\\""; escaped["\\"] = "\\\\"
      for (n = 1; n < ARGC; n++) {
        cut = index(ARGV[n], "=")
        body = body (n > 1 ? ", " : "") quoted(substr(ARGV[n], 1, cut - 1)) ": " quoted(substr(ARGV[n], cut + 1))
      }
      print "{" body "}"
    }' "$@"
}

# The token goes through a file descriptor, since other users of a machine can read a command's arguments.
send() {
  curl -sS --fail-with-body --globoff --max-time 90 -X "$method" -H @/dev/fd/3 "$@" --url "$url" 3<<TOKEN
Authorization: Bearer $BUREAU_TOKEN
TOKEN
}

for field in "$@"; do
  case $field in ?*=* | -) ;; *) echo "$field: should be field=value" >&2; exit 2 ;; esac
done
if [ "${1:-}" = - ]; then
  send --data-binary @-
elif [ "$method" = GET ]; then
  for field in "$@"; do shift; set -- "$@" --data-urlencode "$field"; done
  send --get "$@"
else
  as_json "$@" | send --data-binary @-
fi
case $? in 0) ;; 22) exit 1 ;; *) exit 2 ;; esac
