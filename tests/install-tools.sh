#!/bin/sh
# Installs the programs that the tests drive, if any is missing: with apt-get, dnf or Homebrew.
set -eu
PATH=$PATH:/usr/sbin

has() { command -v "$1" >/dev/null; }

missing=
for program in curl jq nginx openssl; do has $program || missing="$missing $program"; done
has ps || missing="$missing procps"

if [ -n "$missing" ]; then
  echo "The tests need:$missing"
  [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
  if has apt-get; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
  elif has dnf; then
    $sudo dnf install -y $missing
  elif has brew; then
    brew install $missing
  else
    echo "Install them, and run make test again." >&2
    exit 1
  fi
fi

has chromium || has chromium-browser || has google-chrome && exit 0
if [ -r /etc/os-release ] && grep -qx ID=debian /etc/os-release; then
  [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
else
  .venv/bin/playwright install --with-deps chromium
fi
