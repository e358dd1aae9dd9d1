// Written by AgentRelay. OpenCode has no command hooks, so this plugin runs ours.
import { execFile } from "node:child_process"

const commands = COMMANDS

export const AgentRelay = async ({ directory }) => {
  const run = (event, input = {}, args) =>
    new Promise((resolve) => {
      const child = execFile("/bin/sh", ["-c", commands[event]], { cwd: directory }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      )
      child.stdin.on("error", () => {})
      child.stdin.end(
        JSON.stringify({
          session_id: String(process.pid),
          cwd: directory,
          tool_name: input.tool,
          tool_use_id: input.callID,
          tool_input: args,
        }),
      )
    })
  const subagents = new Set()
  await run("start")
  return {
    "tool.execute.before": async (input, output) => {
      const { error, stdout, stderr } = await run("pre-tool", input, output.args)
      if (error) throw new Error(stderr || error.message)
      if (stdout) throw new Error(JSON.parse(stdout).reason)
    },
    "tool.execute.after": async (input) => void (await run("post-tool", input)),
    // A tool that fails has no "after".
    event: async ({ event }) => {
      const part = event.properties?.part
      if (part?.type === "tool" && part.state?.status === "error") await run("post-tool", part)
      if (event.type === "session.created" && event.properties.info?.parentID) subagents.add(event.properties.info.id)
      if (event.type === "session.idle" && !subagents.has(event.properties.sessionID)) await run("stop")
    },
  }
}
