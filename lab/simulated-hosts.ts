// Any number of hosts behind one real SSH server. They run nothing, and answer each verb as a new host would.
import { createServer, type Server as Listener, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { type Connection, Server, utils } from "ssh2";

export interface Call {
  verb: string;
  node: string;
  /** With all that was packed in it, but the program. */
  payload: string;
}

export interface Answer {
  stdout?: string;
  stderr?: string;
  code?: number;
}

function callOf(command: string, stdin: string): Call {
  const [, packed] = /^packed_data='?([\w+/=]+)/m.exec(stdin) ?? [];
  const payload = packed ? `${stdin}\n${gunzipSync(Buffer.from(packed, "base64"))}` : stdin;
  return { verb: / kubestrap (\w+)/.exec(command)![1]!, node: /^node=(.*)/m.exec(payload)![1]!, payload };
}

/** `ask` has a payload and then further questions, each after a line with its size. */
async function* inputsOf(command: string, stdin: AsyncIterable<Buffer>): AsyncGenerator<string> {
  if (!command.endsWith(" ask")) return yield await text(stdin);
  let pending = Buffer.alloc(0);
  for await (const chunk of stdin) {
    pending = Buffer.concat([pending, chunk]);
    const start = pending.indexOf("\n") + 1;
    if (start === 0 || pending.length - start < Number(pending.subarray(0, start))) continue;
    yield pending.subarray(start).toString();
    pending = Buffer.alloc(0);
  }
}

const digits = (): number => Math.floor(Math.random() * 32768);

export class SimulatedHosts {
  readonly listener: Listener;
  readonly hostKey: string;
  readonly calls: Call[] = [];
  /** How many TCP connections came. A bastion's carries those to its hosts. */
  dials = 0;
  private readonly joined = new Set<string>();

  /** Any user and key may log in, and the password `right`. `answer` may say otherwise than a new host. */
  constructor(private readonly answer: (call: Call) => Promise<Answer | void> | Answer | void = () => {}) {
    const key = utils.generateKeyPairSync("ecdsa", { bits: 256 });
    this.hostKey = key.public.trim();
    const ssh: Server = new Server({ hostKeys: [key.private] }, (client) => this.serve(client, ssh));
    this.listener = createServer({ noDelay: true }, (socket) => {
      this.dials++;
      ssh.injectSocket(socket);
    });
  }

  private serve(client: Connection, ssh: Server): void {
    client
      .on("error", () => {})
      .on("authentication", (login) =>
        login.method === "publickey" || (login.method === "password" && login.password === "right")
          ? login.accept()
          : login.reject(["publickey", "password"]),
      )
      .on("tcpip", (accept) => ssh.injectSocket(accept() as unknown as Socket))
      .on("session", (accept) =>
        accept().on("exec", async (start, _, { command }) => {
          const channel = start();
          let exitCode = 0;
          for await (const stdin of inputsOf(command, channel.iterator({ destroyOnReturn: false }))) {
            const call = callOf(command, stdin);
            this.calls.push(call);
            const { stdout = this.usualOutput(call), stderr = "", code = 0 } = (await this.answer(call)) ?? {};
            channel.stderr.write(stderr);
            await new Promise((resolve) =>
              channel.write(call.verb === "ask" ? `${stdout}kubestrap-fact:answered=yes\n` : stdout, resolve),
            );
            if ((exitCode = code) !== 0) break;
          }
          channel.exit(exitCode);
          channel.end();
        }),
      );
  }

  private nodeList(): string {
    const status = { conditions: [{ type: "Ready", status: "True" }] };
    return JSON.stringify({
      kind: "List",
      items: [...this.joined].map((name) => ({ metadata: { name }, spec: {}, status })),
    });
  }

  private usualOutput({ verb, node, payload }: Call): string {
    if (verb === "join") this.joined.add(node);
    const time = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
    const facts = {
      ...(verb === "stage" && { nonce: `${time}-${digits()}${digits()}`, unclaimed: !this.joined.has(node) && "yes" }),
      ...(verb === "roll" && { "config-version": crypto.randomUUID().replaceAll("-", "").slice(-16) }),
      ...(verb === "begin_work" && { time: Math.floor(Date.now() / 1000) }),
      ...(/^question=.* nodes\)$/m.test(payload) && { stdout: btoa(this.nodeList()) }),
      receipt: /^receipt='?([^'\n]*)/m.exec(payload)?.[1],
    };
    return Object.entries(facts)
      .map(([name, value]) => (value ? `kubestrap-fact:${name}=${value}\n` : ""))
      .join("");
  }
}
