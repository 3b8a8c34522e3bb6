name: home-lab
description: Three small machines behind a virtual IP, and two Arm boards
runtime: nodejs
