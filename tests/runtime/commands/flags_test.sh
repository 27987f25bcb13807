#!/usr/bin/env bash
# --server wins over TROUPE_SERVER, which wins over the default. Each is refused before anything is sent.
set -euo pipefail
troupe=$1
export TROUPE_SERVER=http://name:secret@127.0.0.1:1

for command in queues apps nodes devices events; do
  [[ $("$troupe" "$command" 2>&1) == *"no user name or password"* ]] || exit 1
  [[ $("$troupe" "$command" --server ftp://127.0.0.1:1 2>&1) == *"needs HOST:PORT"* ]] || exit 1
done

# Completion follows the command line's definition, in bash and under the names that kubectl calls.
links=$(mktemp -d)
trap 'rm -r "$links"' EXIT
for name in kubectl-troupe kubectl_complete-troupe; do ln -s "$(realpath "$troupe")" "$links/$name"; done
[[ $("$links/kubectl-troupe" why --help) == *"Usage: kubectl troupe why"* ]] || exit 1
[[ $("$links/kubectl_complete-troupe" queu) == queues$'\t'*$'\n:4' ]] || exit 1
[[ $("$links/kubectl_complete-troupe" why --kubeconfig '') == :0 ]] || exit 1

eval "$("$troupe" completion bash)"
completed() {
  # shellcheck disable=SC2034  # the script reads them
  local COMP_WORDS=(troupe "$@") COMP_CWORD=$#
  _troupe "$troupe"
  echo "${COMPREPLY[*]}"
}
[[ $(completed apps --sc) == --scheduler-namespace ]] || exit 1
[[ $(completed usage --by '') == "namespace queue user" ]] || exit 1
[[ $(completed completion z) == zsh ]] || exit 1
