#!/bin/sh
# Installs the programs that the tests drive, if any is missing: with apt-get, dnf or Homebrew.
set -eu
PATH=$PATH:/usr/sbin
[ "$(id -u)" = 0 ] && sudo= || sudo=sudo

has() { command -v "$1" >/dev/null; }

install() {
  echo "The tests need: $*"
  if has apt-get; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
  elif has dnf; then
    $sudo dnf install -y "$@"
  elif has brew; then
    brew install "$@"
  else
    echo "Install them, and run this again." >&2
    exit 1
  fi
}

missing=
for program in curl nginx openssl; do has $program || missing="$missing $program"; done
has ps || missing="$missing procps"
has timeout || missing="$missing coreutils"
has redis-server && has redis-cli || missing="$missing redis"
has_browser() { has chromium || has chromium-browser || has google-chrome; }
has_browser || ! grep -qsx ID=debian /etc/os-release || missing="$missing chromium"

[ -z "$missing" ] || install $missing
has_browser || .venv/bin/playwright install --with-deps chromium
