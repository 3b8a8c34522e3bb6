// Every harmful edit. `gate.test.ts` has a few.
import { tryHarmfulEdits, withClusterUnderTraffic } from "./harm.steps";
import { HARMFUL_EDITS } from "./harmful-edits";

withClusterUnderTraffic();
tryHarmfulEdits(Object.keys(HARMFUL_EDITS));
