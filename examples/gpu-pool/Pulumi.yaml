name: gpu-pool
description: Two pools of GPU workers, one with our containerd and one with its own
runtime: nodejs
