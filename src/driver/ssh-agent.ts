import { once } from "node:events";
import { connect } from "node:net";

/** Pulumi's command plugin would fail on it later, with no remedy, and even if it is given a key. */
export async function refuseDeadAgent(): Promise<void> {
  const path = process.env.SSH_AUTH_SOCK;
  if (!path) return;
  const socket = connect(path);
  await once(socket, "connect").catch(() => {
    throw new Error(
      "SSH_AUTH_SOCK names an SSH agent that does not answer, which Pulumi needs even with ssh.privateKey. " +
        "Unset it, or start the agent again.",
    );
  });
  socket.destroy();
}
