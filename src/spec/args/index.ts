export * from "./artifacts";
export * from "./cluster";
export * from "./control-plane";
export * from "./host";
export * from "./host-service";
export * from "./inputs";
export * from "./network";
export * from "./pki";
