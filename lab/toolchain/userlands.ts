// Other builds of the tools that the host program runs. Each is a directory to lay over /usr/bin.
import { copyFile, link, mkdir, readdir, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findOnPath, run } from "../shell";
import { cached } from "./cache";
import { condaPrefix } from "./conda";
import { NEWER_SUITE } from "./debian";

const UUTILS = "0.8.0";

/** Those that the host program and its tests use. */
const COREUTILS =
  `base64 cat chmod chown cp cut date df env head id install ln ls mkdir mktemp mv od paste readlink realpath rm
  sha256sum sleep sort stat sync tail tee test timeout touch tr uname wc`.split(/\s+/);

function extract(root: string, suite: string, packages: string[], ...options: string[]): Promise<string> {
  return run(["mmdebstrap", "--quiet", "--variant=extract", `--include=${packages}`, ...options, suite, root]);
}

/** As on RHEL 9 and Ubuntu 22.04. */
function oldBash(): Promise<string> {
  return cached("bash-5.1", "bullseye", async (directory) => {
    await extract(join(directory, "root"), "bullseye", ["bash"]);
    await mkdir(join(directory, "bin"));
    await copyFile(join(directory, "root/bin/bash"), join(directory, "bin/bash"));
  });
}

/** As on Ubuntu 26.04. */
function uutils(): Promise<string> {
  return cached("uutils", [UUTILS, COREUTILS], async (directory) => {
    const cargo = (await findOnPath("cargo")) ?? join(await condaPrefix("rust", ["rust"]), "bin/cargo");
    const choices = ["--debug", "--locked", "--no-default-features", `--features=${COREUTILS}`, `--root=${directory}`];
    await run([cargo, "install", ...choices, `coreutils@${UUTILS}`], { env: { CARGO_PROFILE_DEV_DEBUG: "0" } });
    for (const name of COREUTILS) await link(join(directory, "bin/coreutils"), join(directory, "bin", name));
  });
}

/** Each program is a script that starts the emulator, as binfmt_misc is global to the machine. */
function arm64(): Promise<string> {
  const packages = ["bash", "coreutils", "findutils", "grep", "sed"];
  const programs = ["bash", "find", "grep", "sed", ...COREUTILS];
  return cached("arm64", [NEWER_SUITE, packages, programs], async (directory) => {
    const [root, libraries] = [join(directory, "root"), join(directory, "libraries")];
    await extract(root, NEWER_SUITE, packages, "--arch=arm64");
    await extract(join(directory, "qemu"), NEWER_SUITE, ["qemu-user"]);
    // The emulator looks for every absolute path here first, so this holds nothing else.
    await mkdir(libraries);
    await rename(join(root, "usr/lib"), join(libraries, "lib"));
    await mkdir(join(directory, "bin"));
    for (const name of (await readdir(join(root, "usr/bin"))).filter((each) => programs.includes(each))) {
      const emulated = `${directory}/qemu/usr/bin/qemu-aarch64 -L ${libraries} -0 ${name} ${root}/usr/bin/${name}`;
      await writeFile(join(directory, "bin", name), `#!/bin/sh\nexec ${emulated} "$@"\n`, { mode: 0o755 });
    }
  });
}

/** Each gives a directory whose `bin` has the programs. */
export const USERLANDS: Record<string, () => Promise<string>> = { "bash-5.1": oldBash, uutils, arm64 };
