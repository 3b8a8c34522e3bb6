name: dual-stack
description: One cluster with both IP families, and one with IPv6 alone
runtime: nodejs
