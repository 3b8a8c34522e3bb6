import { Lab } from "../lab/lab";

export const lab = new Lab(process.env.KUBESTRAP_TEST_LAB ?? "lab-test");
