// Lists guard's tools and calls them, in a clone where the branch done is contained and t is not.
const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "guard", args: ["mcp"], env: process.env }));

  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name).sort(), [
    "archives", "check", "drop", "log", "prune", "push", "recover", "restore", "snapshots", "status", "verify",
    "worktree_prune", "worktree_remove",
  ]);
  for (const { name, annotations } of tools) {
    for (const hint of ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]) {
      assert.equal(typeof annotations[hint], "boolean", `${hint} of ${name}`);
    }
  }

  async function call(name, args, ok) {
    const result = await client.callTool({ name, arguments: args });
    assert.equal(!result.isError, ok, `${name}: ${result.content[0].text}`);
    assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
    return result.structuredContent;
  }
  for (const { name } of tools.filter((tool) => tool.annotations.readOnlyHint)) {
    await call(name, {}, true);
  }
  assert.equal((await call("check", { refs: ["t"] }, false)).error.code, "refused");
  assert.equal((await call("prune", { dry_run: true }, true)).effect, "would_delete");
  assert.equal((await call("prune", {}, false)).error.code, "confirmation_required");
  assert.ok((await client.callTool({ name: "prune", arguments: { confirm_destructive: true, force: true } })).isError);
  assert.equal((await call("prune", { confirm_destructive: true }, true)).effect, "deleted");
  await call("restore", { ref: "done", as: "again" }, true);
  await client.close();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
