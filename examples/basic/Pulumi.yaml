name: basic
description: A highly available cluster with a pool of its own settings, and a namespace in it
runtime: nodejs
