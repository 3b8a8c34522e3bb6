import { randomUUID } from "node:crypto";
import { credentials } from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as pb from "@pulumi/pulumi/proto/provider_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { type JavaScriptValue, Struct } from "google-protobuf/google/protobuf/struct_pb";
import type { Properties } from "./properties";
import { ENGINE_ADDRESS, listen } from "./rpc";

export interface Operation {
  /** The resource's type token. */
  type: string;
  preview: boolean;
  status(message: string): Promise<void>;
  warn(message: string): Promise<void>;
}

export interface Existing {
  inputs: Properties;
  state: Properties;
}

export interface Difference {
  changed: string[];
  replaces: string[];
}

export interface Provider {
  /** If not, the engine strips secrets from requests and restores them in responses. */
  acceptsSecrets: boolean;
  check(operation: Operation, inputs: Properties): Properties;
  diff(operation: Operation, inputs: Properties, existing: Existing): Promise<Difference>;
  /** Creates the resource, or updates `existing`, and returns its state. */
  apply(operation: Operation, inputs: Properties, existing?: Existing): Promise<Properties>;
  remove(operation: Operation, state: Properties): Promise<void>;
  /** On Ctrl-C. */
  cancel?(): void;
}

const engine = new EngineClient(ENGINE_ADDRESS, credentials.createInsecure());

function operationOn(urn: string, preview = false): Operation {
  const log = (severity: LogSeverity, message: string, ephemeral: boolean): Promise<void> => {
    const request = new LogRequest().setUrn(urn).setSeverity(severity).setMessage(message).setEphemeral(ephemeral);
    return new Promise((resolve) => engine.log(request, () => resolve()));
  };
  return {
    type: urn.split("::")[2]?.split("$").at(-1) ?? "",
    preview,
    status: (message) => log(LogSeverity.INFO, message, true),
    warn: (message) => log(LogSeverity.WARNING, message, false),
  };
}

function decode(struct?: Struct): Properties {
  return struct?.toJavaScript() ?? {};
}

function encode(properties: Properties): Struct {
  return Struct.fromJavaScript(properties as Record<string, JavaScriptValue>);
}

function existingOf(request: pb.DiffRequest | pb.UpdateRequest): Existing {
  return { inputs: decode(request.getOldInputs()), state: decode(request.getOlds()) };
}

export function serveProvider(provider: Provider): void {
  listen(ResourceProviderService, {
    getPluginInfo: () => new PluginInfo().setVersion(process.env.PLUGIN_VERSION ?? ""),
    configure: () => new pb.ConfigureResponse().setSupportspreview(true).setAcceptsecrets(provider.acceptsSecrets),
    cancel() {
      provider.cancel?.();
      return new Empty();
    },
    check: (request: pb.CheckRequest) =>
      new pb.CheckResponse().setInputs(
        encode(provider.check(operationOn(request.getUrn()), decode(request.getNews()))),
      ),
    async diff(request: pb.DiffRequest) {
      const [inputs, existing] = [decode(request.getNews()), existingOf(request)];
      const { changed, replaces } = await provider.diff(operationOn(request.getUrn()), inputs, existing);
      const { DIFF_SOME, DIFF_NONE } = pb.DiffResponse.DiffChanges;
      const response = new pb.DiffResponse().setChanges(changed.length > 0 ? DIFF_SOME : DIFF_NONE);
      for (const key of changed) {
        const kind = key in existing.inputs === key in inputs ? "UPDATE" : key in inputs ? "ADD" : "DELETE";
        const entry = new pb.PropertyDiff().setKind(
          pb.PropertyDiff.Kind[replaces.includes(key) ? (`${kind}_REPLACE` as const) : kind],
        );
        response.getDetaileddiffMap().set(key, entry);
      }
      return response.setHasdetaileddiff(true).setDiffsList(changed).setReplacesList(replaces);
    },
    async create(request: pb.CreateRequest) {
      const state = await provider.apply(
        operationOn(request.getUrn(), request.getPreview()),
        decode(request.getProperties()),
      );
      return new pb.CreateResponse().setId(request.getPreview() ? "" : randomUUID()).setProperties(encode(state));
    },
    async update(request: pb.UpdateRequest) {
      const operation = operationOn(request.getUrn(), request.getPreview());
      const state = await provider.apply(operation, decode(request.getNews()), existingOf(request));
      return new pb.UpdateResponse().setProperties(encode(state));
    },
    read: (request: pb.ReadRequest) =>
      new pb.ReadResponse()
        .setId(request.getId())
        .setProperties(request.getProperties())
        .setInputs(request.getInputs()),
    async delete(request: pb.DeleteRequest) {
      await provider.remove(operationOn(request.getUrn()), decode(request.getProperties()));
      return new Empty();
    },
  });
}
