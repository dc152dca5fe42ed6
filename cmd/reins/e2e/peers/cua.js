// Serves cua-driver's tools over MCP on standard input and output. Its npm package has the driver as a library, and no program.
// The library gives the tool list and each result as MCP's own JSON, which is passed on unparsed.
import { createInterface } from "node:readline";
import { CuaDriver } from "@trycua/cua-driver";

const driver = CuaDriver.create(undefined);
const methods = {
  initialize: ({ protocolVersion }) => JSON.stringify({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "cua-driver", version: "0" } }),
  "tools/list": () => driver.listToolsJson(),
  "tools/call": async (call) => (await driver.callTool(call.name, JSON.stringify(call.arguments ?? {}))).rawJson,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = (member, json) => process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"${member}":${json}}\n`);
  if (!methods[method]) {
    answer("error", JSON.stringify({ code: -32601, message: `no method ${method}` }));
    continue;
  }
  try {
    answer("result", await methods[method](params));
  } catch (error) {
    answer("error", JSON.stringify({ code: -32603, message: `${error} ${JSON.stringify(error.inner)}` }));
  }
}
await driver.shutdown();
process.exit();
