import { Cluster } from "kubestrap";
import { settings } from "./settings";

export const { kubeconfig, nodes } = new Cluster("prod", settings);
