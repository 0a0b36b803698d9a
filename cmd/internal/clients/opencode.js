// `thinklog setup opencode` writes this plugin, and replaces it when it runs again.
// It passes what `thinklog hook` says to the model, and never fails a request.
import { execFile } from "node:child_process"

const [binary, home] = TARGET
const capture = CAPTURE

const editTools = ["edit", "write", "multiedit", "patch", "apply_patch"]
const writingTools = ["thinklog_think", "thinklog_occams_razor_thinking"]

export const Thinklog = async ({ directory }) => {
  const hook = (event, session, fields) =>
    new Promise((resolve) => {
      const args = ["hook", event, "--client", "opencode", "--home", home]
      const child = execFile(binary, args, { timeout: 6000, windowsHide: true }, (error, text) => resolve(error ? "" : text.trim()))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ session_id: session, cwd: directory, ...fields }))
    }).catch(() => "")

  // A conversation keeps its brief, so that the provider's prompt cache stays valid.
  const briefs = new Map()

  return {
    event: async ({ event }) => {
      const session = event.properties?.sessionID
      if (event.type === "session.compacted") briefs.set(session, hook("session-start", session, { source: "compact" }))
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("session-start", sessionID))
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
      const text = editTools.includes(tool) && (await hook("pre-edit", sessionID, { tool_name: tool, tool_input: args }))
      if (text && typeof result?.output === "string") result.output += "\n\n" + text
    },
  }
}
