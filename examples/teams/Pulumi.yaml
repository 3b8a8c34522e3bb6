name: teams
description: A team's own workers in a cluster that another stack owns
runtime: nodejs
