#!/usr/bin/env bash
# Runs a command on the cluster of TEST_KUBECONFIG, or else on a private one that lasts as long as the command.
# The developer's own KUBECONFIG is never used unasked.
set -euo pipefail

if [[ ${TEST_KUBECONFIG:-} ]]; then KUBECONFIG=$TEST_KUBECONFIG exec "$@"; fi

cluster=$(dirname "$0")/cluster.sh
export KUBE_NAME=slipway-$$ KUBE_DIR=/tmp/slipway-cluster/$$ KUBE_NODE_GRACE_S=${KUBE_NODE_GRACE_S:-30}
trap 'bash "$cluster" down' EXIT
bash "$cluster" up "${TEST_NODES:-1}"
TEST_OWN_CLUSTER=$(readlink -f "$cluster") bash "$cluster" run "$@"
