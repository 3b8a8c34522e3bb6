// The images that the conformance tests start, made from what can be built here.
import { chmod, copyFile, mkdir, readdir, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { run } from "../shell";
import { cached } from "../toolchain/cache";
import { NEWER_SUITE } from "../toolchain/debian";
import { type Image, registryContent } from "../toolchain/oci";
import { BUILT, etcd } from "../toolchain/programs";

const PACKAGES = ["base-files", "bash", "bind9-dnsutils", "busybox", "curl", "iproute2", "libc-bin", "netcat-openbsd"];
const PAGES = "/usr/local/apache2/htdocs";

/** What the tests expect to find, by path. */
const FILES = {
  "etc/passwd":
    "root:x:0:0::/root:/bin/sh\nuser-defined-in-image:x:1000:1000::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
  "etc/group": "root:x:0:\nuser-defined-in-image:x:1000:\ngroup-defined-in-image:x:50000:user-defined-in-image\n",
  "data.json": '{ "image": "nautilus.jpg" }\n',
  [`${PAGES}/index.html`]: "It works!\n",
};

// A test of /bin/sh expects busybox's messages. Those of `sh` need variables with a dash, which Debian's busybox drops.
const LINKS = { "bin/sh": "busybox", "usr/local/bin/sh": "/bin/bash", "bin/nc": "nc.openbsd", "agnhost-2": "agnhost" };

function base(programs: string): Promise<string> {
  return cached("conformance-base", [NEWER_SUITE, PACKAGES, FILES, LINKS, programs], async (root) => {
    await run(["mmdebstrap", "--quiet", "--variant=extract", `--include=${PACKAGES}`, NEWER_SUITE, root]);
    for (const path of ["dev", "etc", "var", "usr/share"]) await rm(join(root, path), { recursive: true, force: true });
    for (const [path, text] of Object.entries(FILES)) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), text);
    }
    await mkdir(join(root, "usr/local/bin"), { recursive: true });
    for (const [path, target] of Object.entries(LINKS)) await run(["ln", "-sf", target, join(root, path)]);
    const present = await readdir(join(root, "bin"));
    for (const applet of (await run(["chroot", root, "/bin/busybox", "--list"])).split("\n"))
      if (applet && !present.includes(applet)) await symlink("busybox", join(root, "bin", applet));
    await copyFile(join(programs, "nonewprivs"), join(root, "bin/nnp"));
    await chmod(join(root, "bin/nnp"), 0o6755);
    const selfSigned =
      "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 3650 -keyout localhost.key -out localhost.crt";
    await run(["openssl", ...selfSigned.split(" ")], { cwd: root });
    await chmod(join(root, "localhost.key"), 0o644);
    await run(["mkdir", "-m", "1777", "-p", ...["tmp", "uploads", "var/run"].map((path) => join(root, path))]);
  });
}

/** Process 1 ignores SIGTERM unless it has a handler, and each pod would take 30 s to go. */
const untilTerminated = (command: string): string[] => ["sh", "-c", `trap 'exit 0' TERM INT; ${command} & wait`];

/** `references` are the suite's names for its images, without their registry. Those that conformance does not use are left out. */
export async function suiteImages(programs: string, references: string[]): Promise<string> {
  const agnhost = { files: { agnhost: join(programs, "agnhost") }, entrypoint: ["/agnhost"] };
  const web = { command: untilTerminated(`httpd -f -p 80 -h ${PAGES}`) };
  const byName: Record<string, Image> = {
    agnhost: { ...agnhost, command: ["pause"] },
    busybox: { command: ["sh"] },
    etcd: { files: { "usr/local/bin/etcd": join(await etcd(BUILT.etcd), "etcd") } },
    httpd: web,
    "jessie-dnsutils": { command: ["bash"] },
    nautilus: { ...agnhost, command: ["test-webserver"] },
    nginx: web,
    nonewprivs: { command: ["nnp"] },
    nonroot: { command: ["sh"], user: "1234" },
    pause: { entrypoint: untilTerminated("sleep inf") },
    "sample-apiserver": {
      files: { "sample-apiserver": join(programs, "sample-apiserver") },
      entrypoint: ["/sample-apiserver"],
    },
  };
  const images = references.flatMap((reference): [string, Image][] => {
    const image = byName[/([^/]+):/.exec(reference)![1]!];
    return image ? [[reference, image]] : [];
  });
  return registryContent("conformance-images", await base(programs), Object.fromEntries(images));
}
