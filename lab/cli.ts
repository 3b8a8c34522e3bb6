import { Lab } from "./lab";
import { labSettings } from "./settings";
import { main } from "./shell";

const USAGE = `Usage: npm run lab -- COMMAND
  up NAME...        boot hosts, at addresses from 10.77.0.11; a killed host boots from its old disk;
                    one named vm-… is a virtual machine
  exec CMD...       run a command on the hosts' network, with pulumi and kubectl on PATH
  ssh NAME CMD...   run a command on a host, as root
  kill NAME...      cut hosts' power
  settings          print the Cluster arguments that lab hosts need, as JSON
  down              end all hosts, and delete their disks and the Pulumi state`;

main(async () => {
  const lab = new Lab();
  const [command, ...args] = process.argv.slice(2);
  const [first, ...rest] = args;
  if (command === "up" && first) {
    await lab.up(args);
    for (const host of lab.hosts) console.log(`${host.address}  ${host.name}`);
  } else if (command === "exec" && first) {
    // npm runs scripts in the checkout, and INIT_CWD is where the user was.
    return (await lab.attempt(args, { interactive: true, cwd: process.env.INIT_CWD ?? process.cwd() })).code;
  } else if (command === "ssh" && first) {
    return (await lab.host(first).attempt(rest.join(" "), { interactive: true })).code;
  } else if (command === "kill" && first) {
    await Promise.all(args.map((name) => lab.host(name).kill()));
  } else if (command === "settings") {
    console.log(JSON.stringify(await labSettings(lab.kubernetesVersion), null, 2));
  } else if (command === "down") {
    await lab.down();
  } else {
    throw new Error(USAGE);
  }
  return 0;
});
