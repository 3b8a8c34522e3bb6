// `npm run conformance -- [PATTERN]`: upstream's suites on a default cluster. A pattern chooses among Kubernetes' tests.
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Lab } from "../lab";
import { CACHE } from "../paths";
import { main } from "../shell";
import { hostNames, nodesFor, Stack } from "../stack";
import { runKubeBench } from "./kube-bench";
import { runKubernetesSuite } from "./kubernetes-suite";
import { kubeBench, suitePrograms } from "./programs";

main(async () => {
  const lab = new Lab("lab-conformance");
  const [names, stack, reports] = [hostNames(1, 2), new Stack(lab), join(CACHE, "conformance")];
  await lab.down();
  await rm(reports, { recursive: true, force: true });
  await mkdir(reports, { recursive: true });
  try {
    await lab.up(names);
    await suitePrograms(lab.kubernetesVersion);
    await kubeBench();
    await stack.configure({ nodes: nodesFor(lab, names) });
    await stack.run(["up", "--yes", "--skip-preview"]);
    await stack.saveKubeconfig();
    const problems = [
      ...(await runKubeBench(lab.host("cp-1"), lab.host("w-1"), reports)),
      ...(await runKubernetesSuite(lab, reports, process.argv[2])),
    ];
    console.log([...problems, `The reports are in ${reports}`].join("\n"));
    return problems.length > 0 ? 1 : 0;
  } finally {
    if (!process.env.KEEP_LAB) await lab.down();
  }
});
