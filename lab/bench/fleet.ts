// fleet.ts LOG: simulated hosts at every address of this network namespace. Each command that they get is a line in LOG.
import { appendFileSync } from "node:fs";
import { SimulatedHosts } from "../simulated-hosts";

const hosts = new SimulatedHosts(({ node, verb }) => {
  appendFileSync(process.argv[2]!, `${node} ${verb}\n`);
  hosts.calls.length = 0;
});
hosts.listener.listen(22, "0.0.0.0", 4096);
