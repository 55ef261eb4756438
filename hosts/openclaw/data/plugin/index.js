// Recalls before each reply, saves before compaction, and keeps private memory out of other people's chats.
// `memsearch connect openclaw` installs this folder, and writes tools.json and openclaw.plugin.json into it.

import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import path from "node:path";

import { historyOf } from "./history.js";
import { loadedWhole } from "./loaded.js";
import { chatOf, isUnattended, parentKey, sessionOf } from "./sessions.js";
import { currentTurn, noteBootstrap, noteMessage, noteRequester, noteRun, takeBootstrap, turnOfTool } from "./turns.js";

const TOOLS = JSON.parse(readFileSync(new URL("./tools.json", import.meta.url), "utf8"));
// OpenClaw waits 15 s for a prompt hook. It waits 30 s for a flush, which can go on: the transcript outlives compaction.
const SECONDS = { owners: 10, context: 10, readable: 10, flush: 300, tool: 300 };
const HOST_MEMORY_TOOLS = ["memory_search", "memory_get"];
const USE_OURS = "That may hold private memory, and this chat is not the owner's. Use memsearch_search or memsearch_read.";

const knownOwners = (globalThis[Symbol.for("agent-memsearch.owners.1")] ??= new Map());
const reported = new Set();

const isPrivate = (file, workspace = "") =>
  file.name.toLowerCase() === "memory.md" || path.relative(workspace, file.path ?? "").startsWith(`users${path.sep}`);

function register(api) {
  const { command, workspaces = {} } = api.pluginConfig ?? {};
  const workspaceOf = (ctx) => (Object.hasOwn(workspaces, ctx.agentId) ? workspaces[ctx.agentId] : undefined);
  const config = () => api.runtime?.config?.current?.() ?? api.config;

  /** Send one request to `memsearch hook openclaw`. A failure is logged, and gives an empty answer. */
  function ask(workspace, event, request = {}) {
    const argv = [...command.slice(1), "hook", "openclaw", "--workspace", workspace, "--timeout", `${SECONDS[event]}`];
    const options = { timeout: (SECONDS[event] + 3) * 1000, killSignal: "SIGKILL", maxBuffer: 2 ** 26 };
    return new Promise((resolve) => {
      const child = execFile(command[0], argv, options, (error, stdout, stderr) => {
        try {
          resolve(JSON.parse(stdout));
        } catch {
          api.logger.warn(`memsearch ${event} failed: ${stderr.trim() || error?.message}`);
          resolve({});
        }
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...request }));
    });
  }

  /** The `owner_ids` setting, read again whenever its file changes. */
  async function ownersOf(workspace) {
    const file = statSync(path.join(workspace, ".memsearch", "config.json"), { throwIfNoEntry: false });
    const stamp = `${file?.ino} ${file?.ctimeMs} ${file?.size}`;
    if (knownOwners.get(workspace)?.stamp !== stamp) {
      const { owner_ids: owners } = await ask(workspace, "owners");
      if (!owners) return [];
      knownOwners.set(workspace, { stamp, owners });
    }
    return knownOwners.get(workspace).owners;
  }

  async function sessionIn(workspace, turn) {
    const owners = await ownersOf(workspace).catch(() => []);
    return sessionOf(turn, owners, config());
  }

  /** The session that the host's own routes to memory must be narrowed to, if they must. */
  async function restriction(ctx) {
    const turn = currentTurn(ctx);
    if (!workspaceOf(ctx) || isUnattended(turn)) return undefined;
    const session = await sessionIn(workspaceOf(ctx), turn);
    return session === "main" ? undefined : session;
  }

  /** The first time that a sender's chat is in doubt, their id, so that `doctor` can name it. */
  function newDoubt(workspace, turn, session) {
    const sender = `${turn.channel}:${turn.sender}`;
    if (session !== "unknown" || !turn.sender || turn.disturbed || reported.has(workspace + sender)) return undefined;
    reported.add(workspace + sender);
    return sender;
  }

  api.on("before_dispatch", (event, ctx) => void noteMessage(event, ctx));
  api.on("before_model_resolve", (_, ctx) => void noteRun(ctx));
  api.on("before_agent_reply", (_, ctx) => void noteRun(ctx));

  api.on("before_prompt_build", async (event, ctx) => {
    noteRun(ctx);
    const bootstrap = takeBootstrap(ctx);
    const [workspace, turn, text] = [workspaceOf(ctx), currentTurn(ctx), event.currentUserMessage ?? event.prompt];
    if (!workspace || !text?.trim() || isUnattended(turn)) return undefined;
    if (parentKey(ctx.sessionKey) !== ctx.sessionKey) return undefined; // The parent's turn gets the block.
    const session = await sessionIn(workspace, turn);
    const doubted = newDoubt(workspace, turn, session);
    const messages = historyOf(event.messages, turn, session, config());
    // Only other harnesses give `currentUserMessage`, and Codex's leaves MEMORY.md out of the prompt. Outside main, a
    // private line that takes a file over the limit must not change the block.
    const loaded = session === "main" && event.currentUserMessage === undefined ? loadedWhole(bootstrap, workspace) : [];
    const recalled = await ask(workspace, "context", { text, session, chat: chatOf(turn), doubted, messages, loaded });
    return recalled.text ? { prependContext: recalled.text } : undefined;
  });

  api.on("before_compaction", async (_, ctx) => {
    // Some callers don't say which agent it is, but the key does.
    const agentId = ctx.agentId ?? ctx.sessionKey?.split(":")[1];
    const workspace = workspaceOf({ agentId });
    if (!workspace) return;
    const turn = currentTurn({ ...ctx, agentId });
    // A group that has no key of its own shares its transcript with direct chats.
    const whole = { ...turn, inGroup: false, disturbed: turn.disturbed || turn.inGroup };
    const [session, chat] = [await sessionIn(workspace, whole), chatOf(whole)];
    await ask(workspace, "flush", { agent: agentId, session, chat, session_id: ctx.sessionId ?? turn.sessionId });
  });

  // OpenClaw puts MEMORY.md into the prompt of every direct chat, whoever is writing, and users/ID/USER.md into
  // any chat that this person owns.
  api.registerHook(
    "agent:bootstrap",
    async ({ context }) => {
      if (workspaceOf(context)) noteBootstrap(context);
      if (!(await restriction(context))) return;
      context.bootstrapFiles = context.bootstrapFiles.filter((file) => !isPrivate(file, context.workspaceDir));
    },
    { name: "agent-memsearch-bootstrap", description: "Keep private files out of other people's chats" },
  );

  api.on(
    "before_tool_call",
    async (event, ctx) => {
      const session = await restriction(ctx);
      if (!session) return undefined;
      if (event.toolName === "read") {
        const request = { path: event.params.path ?? event.params.file_path, session, chat: chatOf(currentTurn(ctx)) };
        if ((await ask(workspaceOf(ctx), "readable", request)).readable) return undefined;
      }
      return { block: true, blockReason: USE_OURS };
    },
    { matcher: [...HOST_MEMORY_TOOLS, "read"] },
  );

  api.on("resolve_exec_env", async (_, ctx) => {
    if (!workspaceOf(ctx)) return undefined;
    const session = await sessionIn(workspaceOf(ctx), currentTurn(ctx));
    const ceiling = { main: process.env.MEMSEARCH_SESSION || "main", subagent: "subagent" }[session] ?? "group";
    const chat = chatOf(currentTurn(ctx));
    return { MEMSEARCH_SESSION: ceiling, ...(chat ? { MEMSEARCH_CHAT: chat } : {}) };
  });

  function bind(tool, ctx) {
    const workspace = workspaceOf(ctx);
    async function execute(_, params) {
      const turn = turnOfTool(ctx);
      const session = await sessionIn(workspace, turn);
      const answer = await ask(workspace, "tool", { tool: tool.name, arguments: params, session, chat: chatOf(turn) });
      if (answer.text === undefined) throw new Error(answer.error ?? "memsearch failed; `memsearch doctor` says why");
      return { content: [{ type: "text", text: answer.text }], details: answer.data };
    }
    const { hostName: name, description, parameters } = tool;
    return { name, label: name, description, parameters, execute };
  }

  api.registerTool(
    (ctx) => {
      noteRequester(ctx);
      return workspaceOf(ctx) ? TOOLS.map((tool) => bind(tool, ctx)) : null;
    },
    { names: TOOLS.map((tool) => tool.hostName) },
  );
}

export default { id: "agent-memsearch", name: "memsearch", description: "Recall from Markdown memory", register };
