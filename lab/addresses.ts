/** The bridge's own address, where the mirror and the registry listen. Nothing is routed beyond it. */
export const GATEWAY = "10.77.0.1";
export const MIRROR_PORT = 8080;
export const REGISTRY_PORT = 5000;
export const MIRROR = `http://${GATEWAY}:${MIRROR_PORT}`;
export const REGISTRY = `${GATEWAY}:${REGISTRY_PORT}`;

const FIRST_HOST = 11;
export const MAX_HOSTS = 254 - FIRST_HOST;

export function hostAddress(index: number): string {
  return `10.77.0.${FIRST_HOST + index}`;
}
