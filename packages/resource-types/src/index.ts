// What a service needs to describe its CloudFormation types, and what the provisioner needs to work with them.
export * from "./apis.ts";
export * from "./convert.ts";
export * from "./errors.ts";
export * from "./resource-type.ts";
export * from "./tags.ts";
export * from "./values.ts";
