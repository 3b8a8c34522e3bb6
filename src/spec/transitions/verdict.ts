export interface Verdict {
  refusals: string[];
  warnings: string[];
}
