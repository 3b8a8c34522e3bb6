import { withPort } from "../../spec/addresses";
import { BIN, ETCD_DATA, ETCD_FILES, ETCD_MEMBERSHIP } from "../../spec/host-paths";
import { type Flags, itemsIn, valuesOf } from "../../spec/parse/flags";
import type { NodeSpec } from "../../spec/resolve/node";
import { ETCD_FLAGS } from "../../spec/upstream/flag-policies";
import { changing, type Feeds } from "../feeds";
import { type FlagValues, toFlags, withUsersFlags } from "../format/flags";
import { ALWAYS_RESTART, unitFile, wordsFile } from "../format/systemd";
import { credential, directory, file, keyPair, type Service } from "../service";

const FLAGS_FILE = `${ETCD_FILES}/flags.env`;

export const ETCD_FEEDS: Feeds = { address: changing(FLAGS_FILE), "etcd flags": changing(FLAGS_FILE) };

export const LOCAL_ETCD = "https://127.0.0.1:2379";
const METRICS = "http://127.0.0.1:2381";

/** No peer is named here, so a new member restarts no other. */
function flags({ name, address }: NodeSpec, theirs?: Flags): string[] {
  const coversLoopback = itemsIn(valuesOf(theirs, "listen-metrics-urls")).some((url) =>
    /^http:..(0.0.0.0|\[::\]):2381$/.test(url),
  );
  const tls = (prefix: string): FlagValues => ({
    [`${prefix}cert-file`]: `${ETCD_FILES}/server.crt`,
    [`${prefix}key-file`]: `${ETCD_FILES}/server.key`,
    [`${prefix}trusted-ca-file`]: `${ETCD_FILES}/ca.crt`,
    [`${prefix}client-cert-auth`]: true,
  });
  const ours = {
    name,
    "data-dir": ETCD_DATA,
    "advertise-client-urls": `https://${withPort(address, 2379)}`,
    "listen-client-urls": `${LOCAL_ETCD},https://${withPort(address, 2379)}`,
    "initial-advertise-peer-urls": `https://${withPort(address, 2380)}`,
    "listen-peer-urls": `https://${withPort(address, 2380)}`,
    "listen-metrics-urls": coversLoopback ? undefined : METRICS,
    "feature-gates": { InitialCorruptCheck: true },
    "watch-progress-notify-interval": "5s",
    ...tls(""),
    ...tls("peer-"),
  };
  return toFlags(withUsersFlags(ours, theirs, ETCD_FLAGS));
}

export function etcd(node: NodeSpec, settings: { flags?: Flags }): Service {
  const restarts = ["etcd"];
  const unit = {
    Unit: {
      Description: "etcd, the Kubernetes cluster's store",
      Wants: "network-online.target",
      After: "network-online.target",
      RequiresMountsFor: ETCD_DATA,
      ...ALWAYS_RESTART.Unit,
    },
    Service: {
      // Not `notify`: etcd is ready only with a quorum, and a start must not wait for other hosts.
      Type: "exec",
      User: "etcd",
      EnvironmentFile: [FLAGS_FILE, ETCD_MEMBERSHIP],
      // A proxy in systemd's own environment would come between members.
      UnsetEnvironment: "http_proxy https_proxy HTTP_PROXY HTTPS_PROXY",
      ExecStart: `${BIN}/etcd $FLAGS`,
      ...ALWAYS_RESTART.Service,
      LimitNOFILE: 65536,
      NoNewPrivileges: "yes",
      OOMScoreAdjust: -999,
      // Its program may be under /home.
      ProtectHome: "read-only",
      ProtectSystem: "full",
    },
  };
  return {
    name: "etcd",
    kind: "unit",
    probe: ["http", `${METRICS}/readyz`],
    ports: [2379, 2380, 2381],
    directories: [directory(ETCD_FILES, 0o750, "root", "etcd"), directory(ETCD_DATA, 0o700, "etcd")],
    files: [
      unitFile("etcd", unit),
      file(FLAGS_FILE, wordsFile("FLAGS", flags(node, settings.flags)), { restarts }),
      file(`${ETCD_FILES}/ca.crt`, credential("etcd-ca.bundle", "certificate"), {
        mode: 0o400,
        owner: "etcd",
        restarts,
      }),
      ...keyPair(`${ETCD_FILES}/server`, "etcd", "etcd"),
    ],
    links: ["etcd", "etcdctl", "etcdutl"].map((member) => ({
      path: `${BIN}/${member}`,
      download: "etcd",
      member,
      restarts: member === "etcd" ? restarts : [],
    })),
  };
}
