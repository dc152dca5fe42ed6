// Works a desktop through reins with the official TypeScript SDK, and prints what it saw.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, binary, url, token] = process.argv.slice(2);
const transport =
  kind === "stdio"
    ? new StdioClientTransport({ command: binary, args: ["mcp", "--allow", "input"], env: process.env })
    : new StreamableHTTPClientTransport(new URL(`${url}/mcp?allow=input`), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
const client = new Client({ name: "typescript", version: "1" });
await client.connect(transport);

console.log((await client.listTools()).tools.length, "tools");
const picture = (await client.callTool({ name: "click", arguments: { x: 300, y: 300 } })).content.at(-1);
console.log(picture.type, picture.mimeType);
await client.callTool({ name: "type", arguments: { text: "Grüße" } });
await client
  .callTool({ name: "key", arguments: { keys: "shift", hold_ms: 600_000 } }, undefined, { signal: AbortSignal.timeout(1500) })
  .catch(() => console.log("cancelled"));
console.log((await client.callTool({ name: "windows", arguments: {} })).content[0].type);

await transport.terminateSession?.();
await client.close();
