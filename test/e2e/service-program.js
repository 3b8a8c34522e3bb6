/* eslint-disable @typescript-eslint/no-require-imports, no-undef */
// A user's program with HostServices. A file whose path ends in `secret` is one.
const pulumi = require("@pulumi/pulumi");
const { HostService } = require("../..");

for (const [name, args] of Object.entries(JSON.parse(process.env.SERVICES))) {
  for (const [path, file] of Object.entries(args.files))
    if (path.endsWith("secret")) file.content = pulumi.secret(file.content);
  module.exports[name] = new HostService(name, args).ready;
}
