name: public-service
description: A cluster with a Service that clients outside it can reach
runtime: nodejs
