// `npm run contract`
import { writeFileSync } from "node:fs";
import { CONTRACT_SCRIPT, contractScript } from "./script";

writeFileSync(CONTRACT_SCRIPT, contractScript());
