// The host's keepalived moves the address. It names no peer, and needs neither etcd nor a kubelet.
import { lastByteOf } from "../../spec/addresses";
import * as paths from "../../spec/host-paths";
import type { VirtualIpSpec } from "../../spec/parse/network";
import { ANYTHING, type Feeds } from "../feeds";
import { ALWAYS_RESTART, unitText } from "../format/systemd";
import { file, type Service } from "../service";

export const VIRTUAL_IP_FEEDS: Feeds = { virtualIp: ANYTHING };

const RUN = `/run/${paths.VIP_UNIT}`;

function config({ address, interfaceName, routerId }: VirtualIpSpec): string {
  return `global_defs {
  vrrp_version 3
  vrrp_garp_master_refresh 60
  script_user root
  enable_script_security
}
vrrp_script api {
  script "/usr/bin/curl -q --fail --silent --noproxy 127.0.0.1 --cacert ${paths.CA_BUNDLE} ${paths.LOCAL_API}/readyz"
  interval 1
  timeout 3
  fall 2
  init_fail
}
vrrp_instance api {
  state BACKUP
  nopreempt
  ${interfaceName ? `interface ${interfaceName}` : `include ${RUN}/interface.conf`}
  virtual_router_id ${routerId ?? (lastByteOf(address!) || 255)}
  virtual_ipaddress {
    ${address}
  }
  track_script {
    api
  }
}
`;
}

export function virtualIp(settings: VirtualIpSpec): Service {
  const restarts = [paths.VIP_UNIT];
  // Its own pid files leave room for another keepalived of the host's.
  const pidFiles = `--pid ${RUN}/main.pid --vrrp_pid ${RUN}/vrrp.pid`;
  const unit = {
    Unit: {
      Description: "The Kubernetes API's virtual IP",
      Wants: "network-online.target",
      After: "network-online.target kubestrap-recover.service",
      ...ALWAYS_RESTART.Unit,
    },
    Service: {
      RuntimeDirectory: paths.VIP_UNIT,
      ExecStartPre: settings.interfaceName
        ? []
        : `/bin/bash ${paths.STATE}/program prepare_virtual_ip ${settings.address}`,
      ExecStart: `keepalived --dont-fork --vrrp --log-console --no-syslog --use-file ${paths.VIP_CONFIG} ${pidFiles}`,
      ...ALWAYS_RESTART.Service,
      KillMode: "mixed",
    },
  };
  return {
    name: paths.VIP_UNIT,
    kind: "unit",
    probe: ["command", "test", "-s", `${RUN}/vrrp.pid`],
    files: [
      file(paths.VIP_CONFIG, config(settings), { restarts }),
      file(paths.VIP_SERVICE, unitText(unit), { restarts }),
      // Unlike `systemctl enable`, a file comes and goes with its generation.
      file(paths.VIP_WITH_KUBELET, unitText({ Unit: { Wants: `${paths.VIP_UNIT}.service` } })),
    ],
  };
}
