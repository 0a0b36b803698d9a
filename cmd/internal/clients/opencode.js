// `thinklog setup opencode` writes this plugin, and replaces it when it runs again.
// It passes what `thinklog hook` says to the model, and never fails a request.
import { execFile } from "node:child_process"

const [binary, home] = TARGET
const capture = CAPTURE

const editTools = ["edit", "write", "multiedit", "patch", "apply_patch"]
const writingTools = ["thinklog_think", "thinklog_occams_razor_thinking"]

export const Thinklog = async ({ directory }) => {
  // A call of `thinklog distill` is not the user's conversation.
  if (process.env.THINKLOG_DISTILLING) return {}

  // A subagent has a session of its own.
  const subagents = new Set()

  const hook = (event, session, fields) =>
    new Promise((resolve) => {
      const args = ["hook", event, "--client", "opencode", "--home", home]
      const child = execFile(binary, args, { timeout: 6000, windowsHide: true }, (error, text) => resolve(error ? "" : text.trim()))
      child.stdin.on("error", () => {})
      const agent_id = subagents.has(session) ? session : undefined
      child.stdin.end(JSON.stringify({ session_id: session, agent_id, cwd: directory, ...fields }))
    }).catch(() => "")

  // A conversation keeps its brief, so that the provider's prompt cache stays valid.
  const briefs = new Map()

  // OpenCode does not wait for an event's handler, but it waits for dispose before it exits.
  let recorded = Promise.resolve()

  return {
    dispose: () => recorded,
    event: async ({ event }) => {
      const session = event.properties?.sessionID
      if (event.type === "session.created" && event.properties.info?.parentID) subagents.add(event.properties.info.id)
      if (event.type === "session.idle" && capture && !subagents.has(session)) recorded = Promise.all([recorded, hook("turn-end", session)])
      if (event.type === "session.compacted") briefs.set(session, hook("session-start", session, { source: "compact" }))
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook(subagents.has(sessionID) ? "subagent-start" : "session-start", sessionID))
      const brief = await briefs.get(sessionID)
      // Some models take only one system message.
      if (brief) system.push([system.pop(), brief].join("\n\n"))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.filter((p) => p.type === "text" && !p.synthetic).map((p) => p.text).join("\n")
      const text = prompt && (await hook("prompt", sessionID, { prompt }))
      const last = parts.at(-1)
      if (text) parts.push({ id: last.id + "t", sessionID, messageID: last.messageID, type: "text", synthetic: true, text })
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (args && writingTools.includes(tool)) args.session ||= sessionID
    },
    // Text reaches the model only with a tool's result.
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const call = { tool_name: tool, tool_input: args }
      const exit = result?.metadata?.exit
      let text
      if (editTools.includes(tool)) text = await hook("pre-edit", sessionID, call)
      if (tool === "bash" && exit) text = await hook("tool-failed", sessionID, { ...call, error: `Exit code ${exit}\n${result.output}` })
      if (text && typeof result?.output === "string") result.output += "\n\n" + text
    },
  }
}
