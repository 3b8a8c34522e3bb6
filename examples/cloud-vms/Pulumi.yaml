name: cloud-vms
description: Hetzner VMs, a load balancer, a cluster on them and Cilium, in one up
runtime: nodejs
