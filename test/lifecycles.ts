// Random clusters, and random edits to them.
import fc from "fast-check";

const NAMES = ["cp-1", "cp-2", "cp-3", "cp-4", "cp-5"];

const instance = fc.constantFrom("", "vm-a", "vm-b");
const fate = fc.constantFrom("stays", "stays", "stays", "absent", "absent", "lost", "moves", "is rebuilt");

/** The control planes before and after one edit. */
export const membershipEdit = fc
  .tuple(fc.subarray(NAMES, { minLength: 1 }), fc.array(fc.record({ fate, instance }), { minLength: 5, maxLength: 5 }))
  .map(([members, choices]) => {
    const edit = { live: { controlPlanes: {} }, wanted: { controlPlanes: {} }, lost: [] };
    for (const [index, name] of NAMES.entries()) {
      const { fate, instance } = choices[index];
      const host = { address: `10.0.0.${index + 1}`, instance };
      if (members.includes(name)) edit.live.controlPlanes[name] = host;
      if (fate === "lost") edit.lost.push(name);
      const next = {
        stays: host,
        moves: { ...host, address: `10.0.1.${index + 1}` },
        "is rebuilt": { ...host, instance: "vm-c" },
      }[fate];
      if (next) edit.wanted.controlPlanes[name] = next;
    }
    return edit;
  })
  .filter(({ wanted }) => Object.keys(wanted.controlPlanes).length > 0);

export const FIRST_KEYRING = { active: "a", fingerprints: { a: "given-1" } };

/** A name mostly stands for one key, and now and then for another. */
export const anyKeyring = fc
  .tuple(fc.shuffledSubarray(["a", "b", "c"], { minLength: 1 }), fc.constantFrom("a", "b", ..."------"))
  .map(([names, other]) => ({
    active: names[0],
    fingerprints: Object.fromEntries(names.toSorted().map((name) => [name, name === other ? "given-2" : "given-1"])),
  }));
