name: volumes
description: A cluster whose PersistentVolumeClaims get folders on their nodes' disks
runtime: nodejs
