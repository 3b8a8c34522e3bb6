// Sends progress to the Pulumi program, which shows it as status. stderr is then left to the error.
import { connect } from "node:net";
import type { Launch } from "../protocol/launch";
import type { Say } from "./progress";

export interface ProgressLink {
  write: Say;
  /** Ends once the program has shown every line, or has gone. */
  close(): Promise<void>;
}

export function linkTo(launch?: Launch): ProgressLink {
  if (!launch) return { write: console.error, close: async () => {} };
  const socket = connect(launch.port, "127.0.0.1")
    .on("error", () => {})
    .resume();
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()));
  socket.write(`${launch.password}\n`);
  return {
    write: (line) => void socket.write(`${line}\n`),
    close: () => {
      socket.end().setTimeout(5000, () => socket.destroy());
      return closed;
    },
  };
}
