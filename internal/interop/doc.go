// Package interop holds only tests, in which other people's programs use guard: the Codex and Gemini CLIs, driven by a
// scripted model on a network that has nothing else, and the client of the TypeScript MCP SDK.
package interop
