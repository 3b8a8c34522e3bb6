name: closed-site
description: A cluster whose hosts reach only a proxy and a private registry
runtime: nodejs
