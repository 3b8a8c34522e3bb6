// Stands in for pulumi-tls by driving the program that it wraps, terraform-provider-tls.
// Keys, certificates, replacement and renewal are therefore the original's.
import { changedKeys, containsUnknown, type Properties } from "./properties";
import { serveProvider } from "./provider";
import { plan, type Plan } from "./terraform";

const snakeCase = (name: string): string => name.replace(/(?<!^)[A-Z]/g, "_$&").toLowerCase();
const camelCase = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function renamed(properties: Properties, rename: (name: string) => string): Properties {
  return Object.fromEntries(Object.entries(properties).map(([name, value]) => [rename(name), value]));
}

// Terraform has the subject as a list of one.
function toTerraform({ subject, ...rest }: Properties): Properties {
  return { ...renamed(rest, snakeCase), ...(subject ? { subject: [renamed(subject as Properties, snakeCase)] } : {}) };
}

function planFor(type: string, inputs: Properties, state?: Properties): Promise<Plan> {
  return plan(`tls_${snakeCase(type.split(":").at(-1) ?? "")}`, toTerraform(inputs), state && toTerraform(state));
}

/** The original's plan reads this as a plain number. */
function refuseUnknownRenewal({ earlyRenewalHours }: Properties): void {
  if (!containsUnknown(earlyRenewalHours)) return;
  throw new Error(
    "Value Conversion Error: Received unknown value, however the target type cannot handle unknown values. Path: early_renewal_hours",
  );
}

serveProvider({
  acceptsSecrets: false,
  check: (_, inputs) => inputs,

  // The plan runs even when no input changed, which is how a certificate comes to be renewed.
  async diff({ type }, inputs, existing) {
    refuseUnknownRenewal(inputs);
    const changed = changedKeys(existing.inputs, inputs);
    const unknownOrRemoved = changed.filter((key) => inputs[key] === undefined || containsUnknown(inputs[key]));
    const replaces =
      unknownOrRemoved.length > 0
        ? unknownOrRemoved
        : (await planFor(type, inputs, existing.state)).replaces.map(camelCase);
    return { changed: [...new Set([...changed, ...replaces])], replaces };
  },

  async apply({ type, preview }, inputs, existing) {
    if (existing) refuseUnknownRenewal(inputs);
    // The engine takes an output that is missing in preview as unknown.
    if (containsUnknown(inputs)) return inputs;
    const planned = await planFor(type, inputs, existing?.state);
    const { subject: _, ...state } = preview ? planned.state : await planned.apply();
    return { ...renamed(state, camelCase), ...inputs };
  },

  remove: async () => {},
});
