import * as grpc from "@grpc/grpc-js";

// Each method has a request type of its own.
type Handlers = Record<string, (request: never) => unknown>;

const MESSAGE_LIMIT = { "grpc.max_receive_message_length": 400 << 20 };

/** The engine passes its own address last. */
export const ENGINE_ADDRESS = process.argv.at(-1) ?? "";

/** Serves a plugin: unary `handlers` and raw `streams`, on a port that is announced on stdout. */
export function listen(service: object, handlers: Handlers, streams: grpc.UntypedServiceImplementation = {}): void {
  const unary = Object.entries(handlers).map(([name, handler]) => {
    const method: grpc.handleUnaryCall<never, unknown> = async (call, done) => {
      try {
        done(null, await handler(call.request));
      } catch (error) {
        done({ code: grpc.status.UNKNOWN, details: (error as Error).message });
      }
    };
    return [name, method];
  });
  const server = new grpc.Server(MESSAGE_LIMIT);
  server.addService(service as grpc.ServiceDefinition, { ...Object.fromEntries(unary), ...streams });
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    console.log(port);
  });
}
