/** Content made from values that only a component has: keys, certificates and other nodes' addresses. */
export interface Reference {
  /** The names of those values. */
  needs: string[];
  /** How a preview may show the result. */
  shownAs: "text" | "certificate" | "secret";
  render(...values: string[]): string;
}

export interface File {
  path: string;
  content: string | Reference;
  mode: number;
  /** A user's name or id. The group is the user's own. */
  owner: string;
  /** The services that a change restarts. None, for a file that is read again by itself. */
  restarts: string[];
}

/** A symbolic link to a download, or to a file within it. */
export interface Link {
  path: string;
  download: string;
  member: string;
  restarts: string[];
}

export interface Directory {
  path: string;
  mode: number;
  owner: string;
  group: string;
}

/** Files that go live together, with what runs from them and how to tell that it is well. */
export interface Service {
  name: string;
  /** A `check` runs nothing of its own. */
  kind: "unit" | "pod" | "check";
  /** One of the host program's probes, with its arguments. */
  probe: string[];
  files?: File[];
  links?: Link[];
  directories?: Directory[];
  images?: string[];
  ports?: number[];
  /** The service whose log explains a failure, if not this one's. */
  logs?: string;
  /** The service whose restart ends this one too. */
  runsIn?: string;
  /** Makes the process read changed files, in place of a restart. */
  reloadSignal?: string;
}

type FileOptions = Partial<Pick<File, "mode" | "owner" | "restarts">>;

export function file(path: string, content: File["content"], options: FileOptions = {}): File {
  return { path, content, mode: 0o600, owner: "root", restarts: [], ...options };
}

export function directory(path: string, mode = 0o755, owner = "root", group = owner): Directory {
  return { path, mode, owner, group };
}

/** Text that previews never show, whether or not the user marked it as a secret. */
export function confidential(text: string): Reference {
  return { needs: [], shownAs: "secret", render: () => text };
}

export function credential(name: string, shownAs: Reference["shownAs"]): Reference {
  return { needs: [name], shownAs, render: (value) => value };
}

/** `<base>.crt` and `<base>.key`. They restart nothing, as components reload their own pairs. */
export function keyPair(base: string, name: string, owner = "root"): File[] {
  return [
    file(`${base}.crt`, credential(`${name}.crt`, "certificate"), { mode: 0o400, owner }),
    file(`${base}.key`, credential(`${name}.key`, "secret"), { mode: 0o400, owner }),
  ];
}

/** What decides which services a host has. It is known before any Output is. */
export interface Placement {
  isControlPlane: boolean;
  isSelfJoining: boolean;
}
