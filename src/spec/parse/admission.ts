import { ADMISSION_PLUGINS } from "../upstream/document-policies";
import { admissionPlugin } from "../upstream/flag-policies";
import { isMap, list, object, type Parser, parser, refine, required } from "./combinators";
import { anyDocument, document, type Document, fromYaml } from "./documents";

export interface AdmissionPlugin {
  name?: string;
  configuration?: Document;
}

const plugin: Parser<AdmissionPlugin> = refine(anyDocument(), (value, place) => {
  const rules = Object.entries(ADMISSION_PLUGINS).find(([name]) => name === value.name)?.[1];
  const fields = object({
    name: required(admissionPlugin, "name the plugin, such as PodSecurity"),
    configuration: rules ? document(rules) : anyDocument(),
    path: parser((path, here) => (path ? here.refuse("names a file; give its content as configuration") : undefined)),
  });
  return fields(value, place);
});

const plugins = refine(list(plugin), (entries, place) => {
  const names = entries.flatMap(({ name }) => name ?? []);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  return repeated ? place.refuse(`names ${repeated} twice; keep one`) : entries;
});

const wholeDocument = object({
  apiVersion: () => undefined,
  kind: (kind, place) =>
    kind && kind !== "AdmissionConfiguration"
      ? place.refuse(
          "must be AdmissionConfiguration; a plugin's own document goes in a list, as { name, configuration }",
        )
      : undefined,
  plugins,
});

/** A list of plugins, or a whole AdmissionConfiguration. */
export const admission: Parser<AdmissionPlugin[]> = parser((given, place) => {
  const value = typeof given === "string" ? fromYaml(given, place) : given;
  return isMap(value) ? wholeDocument(value, place)?.plugins : plugins(value, place);
});
