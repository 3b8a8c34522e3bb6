// `npm run test:userlands -- [NAME]...`: the host program's tests, with other builds of bash and coreutils.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { meetRequirements } from "../lab/requirements";
import { attempt, main } from "../lab/shell";
import { USERLANDS } from "../lab/toolchain/userlands";

const TESTS = readdirSync(join(__dirname, "host")).filter((name) => name.endsWith(".test.ts"));

// The host program sets its own PATH, so the programs take the place of the machine's, in a mount namespace.
const OVER_USR_BIN = 'mount -t overlay overlay -o "ro,lowerdir=$0/bin:/usr/bin" /usr/bin && exec "$@"';

main(async () => {
  await meetRequirements();
  const chosen = process.argv.slice(2);
  const failed = [];
  for (const name of chosen.length > 0 ? chosen : Object.keys(USERLANDS)) {
    if (!USERLANDS[name]) throw new Error(`${name} is none of: ${Object.keys(USERLANDS).join(", ")}`);
    console.log(`The host program's tests under ${name}`);
    const tests = [process.execPath, "--import", "tsx", "--test", "--test-reporter=spec", ...TESTS];
    const command = ["unshare", "--mount", "sh", "-c", OVER_USR_BIN, await USERLANDS[name](), ...tests];
    if ((await attempt(command, { cwd: join(__dirname, "host"), interactive: true })).code !== 0) failed.push(name);
  }
  if (failed.length > 0) throw new Error(`Failed: ${failed.join(", ")}`);
});
