import assert from "node:assert/strict";
import { test } from "node:test";
import { PROGRAMS } from "../../src/protocol/host-program";

const functionsOf = (program) => program.match(/^\w+(?=\(\) )/gm);
const withoutMessages = (line) => line.replace(/"[^"]*"/g, (text) => (text.includes("$(") ? text : '""'));

/** Those that `program` calls, though it lacks them, on a line that does not first ask for the role. */
function unguardedCalls(program) {
  const missing = functionsOf(PROGRAMS.controlPlane).filter((name) => !functionsOf(program).includes(name));
  const call = new RegExp(`(?:^|[ (])(${missing.join("|")})(?=$|[ ;)])`);
  const guard = /(?:(?<!! )is_control_plane(?: &&|; then)|! is_control_plane \|\|).*?(?=; else|; fi|$)/;
  return program.split("\n").flatMap((line) => call.exec(withoutMessages(line).replace(guard, ""))?.[1] ?? []);
}

for (const kind of ["worker", "selfJoiningWorker", "hostService"]) {
  test(`the program of a ${kind} needs nothing that only a control plane's has`, () => {
    const program = PROGRAMS[kind];
    assert.deepEqual(unguardedCalls(program), []);
    const constants = PROGRAMS.controlPlane.replace(/^\w+\(\) \{\n[^]*?^\}$/gm, "").match(/^\w+(?==)/gm);
    const unset = constants.filter((name) => !new RegExp(`\\b${name}=`).test(program));
    assert.doesNotMatch(program, new RegExp(`\\$\\{?(${unset.join("|")})\\b`));
  });
}

test("a call that a worker would make is noticed", () => {
  const lines = [
    "take_snapshot",
    "is_control_plane || read_nodes",
    "if is_control_plane; then :; else mark_member; fi",
  ];
  assert.deepEqual(unguardedCalls(PROGRAMS.worker + lines.join("\n")), ["take_snapshot", "read_nodes", "mark_member"]);
});
