name: configured
description: A cluster with settings for its hosts, kubelets and control plane
runtime: nodejs
