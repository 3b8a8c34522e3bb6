// The CIS benchmark's automated checks, with the configuration that the package ships.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Host } from "../host";
import { CHECKOUT } from "../paths";
import { run } from "../shell";
import { goCommand } from "../toolchain/go";
import { KUBE_BENCH, kubeBench } from "./programs";

const BENCHMARK = "cis-1.12";

/** Each wants root to own a kubeconfig that its controller, which does not run as root, must read. */
const EXPECTED_MISSES = ["1.1.16", "1.1.18"];

interface Check {
  test_number: string;
  test_desc: string;
  status: string;
  scored: boolean;
}

async function checksOn(host: Host, targets: string, reports: string): Promise<Check[]> {
  const program = await kubeBench();
  const { Dir } = JSON.parse(await run([await goCommand(), "mod", "download", "-json", KUBE_BENCH], { cwd: program }));
  await host.copyIn(join(program, "kube-bench"), "/var/audit/kube-bench");
  await host.copyIn(join(Dir, "cfg", BENCHMARK), `/var/audit/cfg/${BENCHMARK}`);
  await host.copyIn(join(CHECKOUT, "audit/kube-bench.yaml"), "/var/audit/kube-bench.yaml");
  const command = `./kube-bench run --config kube-bench.yaml --benchmark ${BENCHMARK} --targets ${targets} --json`;
  const report = await host.run(`cd /var/audit && ${command}`);
  await writeFile(join(reports, `kube-bench-${host.name}.json`), report);
  const { Controls } = JSON.parse(report) as { Controls: { tests: { results: Check[] }[] }[] };
  return Controls.flatMap(({ tests }) => tests.flatMap(({ results }) => results)).filter(({ scored }) => scored);
}

/** Gives the problems. A check passes if it does on both hosts. */
export async function runKubeBench(controlPlane: Host, worker: Host, reports: string): Promise<string[]> {
  const checks = [
    ...(await checksOn(controlPlane, "master,etcd,node", reports)),
    ...(await checksOn(worker, "node", reports)),
  ];
  const missed = new Map(checks.filter(({ status }) => status !== "PASS").map((check) => [check.test_number, check]));
  const count = new Set(checks.map(({ test_number }) => test_number)).size;
  console.log(
    `kube-bench ${BENCHMARK}: ${count - missed.size} of ${count} passed. Missed: ${[...missed.keys()].join(", ")}`,
  );
  return [...missed].flatMap(([id, { test_desc }]) => (EXPECTED_MISSES.includes(id) ? [] : `${id} ${test_desc}`));
}
