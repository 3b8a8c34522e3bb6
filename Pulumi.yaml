name: kubestrap
description: A Kubernetes cluster on hosts reachable over SSH. Each config key is one of Cluster's arguments.
runtime:
  name: nodejs
  options:
    typescript: false
main: dist/program.js
