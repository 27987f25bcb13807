#!/usr/bin/env bash
# `troupe what-if` names the cause when it refuses a flag or a file.
set -euo pipefail
troupe=$1

refuses() {
  local cause=$1 output
  shift
  if output=$("$troupe" what-if --server "$address" "$@" 2>&1) || [[ $output != *"$cause"* ]]; then
    echo "what-if $*: $output"
    exit 1
  fi
}

coproc demo { exec "$troupe" demo --http 127.0.0.1:0 --for 2m 2>&1; }
# shellcheck disable=SC2154 # coproc sets it
pid=$demo_PID
trap 'kill "$pid"' EXIT
until [[ ${line:-} =~ http://([0-9.]+:[0-9]+) ]]; do read -r line <&"${demo[0]}"; done
address=${BASH_REMATCH[1]}

refuses "needs one --like" --add-nodes 2
refuses "needs one --like" --add-nodes 2 --like a --like b
refuses "must not be empty" --drain ""
refuses "only one file can be standard input" --config - --submit - </dev/null
refuses "--user requires --submit" --user ann
refuses "standard input: it is empty" --config - </dev/null
refuses "The configuration in standard input is not valid" --config - <<<"partitions: 7"
refuses "Cannot use /: Is a directory" --submit /
