#!/usr/bin/env bash
# --server wins over TROUPE_SERVER, which wins over the default. Each is refused before anything is sent.
set -euo pipefail
troupe=$1
export TROUPE_SERVER=http://name:secret@127.0.0.1:1

for command in queues apps nodes devices events; do
  [[ $("$troupe" "$command" 2>&1) == *"no user name or password"* ]] || exit 1
  [[ $("$troupe" "$command" --server ftp://127.0.0.1:1 2>&1) == *"needs HOST:PORT"* ]] || exit 1
done
