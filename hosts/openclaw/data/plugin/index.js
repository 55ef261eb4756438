// Recalls before each reply, saves before compaction, and keeps private memory out of other people's chats.
// `memsearch connect openclaw` installs this folder, and writes tools.json and openclaw.plugin.json into it.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import path from "node:path";

import { mayCall, withoutAttachments } from "./guard.js";
import { historyOf } from "./history.js";
import { loadedWhole } from "./loaded.js";
import { agentOf, chatOf, isUnattended, parentKey, sessionOf } from "./sessions.js";
import {
  currentTurn,
  noteBootstrap,
  noteMessage,
  noteOwnersSubagent,
  noteRequester,
  noteRun,
  takeBootstrap,
  turnOfTool,
} from "./turns.js";

const TOOLS = JSON.parse(readFileSync(new URL("./tools.json", import.meta.url), "utf8"));
// OpenClaw waits 15 s for a prompt hook. It waits 30 s for a flush, which can go on: the transcript outlives compaction.
const SECONDS = { owners: 10, context: 10, readable: 10, bootstrap: 10, remind: 2, flush: 300, tool: 300 };
const REFUSAL =
  "That could reach private files or other chats, and this turn is not the owner's. For memory, use memsearch_search " +
  "or memsearch_read. The owner can allow a tool by the memsearch setting group_tools.";
const ACTING = ["exec", "write", "edit", "apply_patch"];
const NO_SETTINGS = { owner_ids: [], group_tools: [] };

const knownSettings = (globalThis[Symbol.for("agent-memsearch.settings.1")] ??= new Map());
const reported = new Set();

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
          resolve(event === "remind" && !stdout ? {} : JSON.parse(stdout));
        } catch {
          api.logger.warn(`memsearch ${event} failed: ${stderr.trim() || error?.message}`);
          resolve({});
        }
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify({ hook_event_name: event, ...request }));
    });
  }

  /** The `owner_ids` and `group_tools` settings, read again whenever their file changes. */
  async function settingsOf(workspace) {
    const file = await stat(path.join(workspace, ".memsearch", "config.json")).catch(() => undefined);
    const stamp = `${file?.ino} ${file?.ctimeMs} ${file?.size}`;
    if (knownSettings.get(workspace)?.stamp !== stamp) {
      const settings = await ask(workspace, "owners");
      if (!settings.owner_ids) return NO_SETTINGS;
      knownSettings.set(workspace, { stamp, ...settings });
    }
    return knownSettings.get(workspace);
  }

  const sessionIn = async (workspace, turn) => sessionOf(turn, (await settingsOf(workspace)).owner_ids, config());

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
    const agentId = ctx.agentId ?? agentOf(ctx.sessionKey);
    const workspace = workspaceOf({ agentId });
    if (!workspace) return;
    const turn = currentTurn({ ...ctx, agentId });
    // A group that has no key of its own shares its transcript with direct chats.
    const whole = { ...turn, inGroup: false, disturbed: turn.disturbed || turn.inGroup };
    const [session, chat] = [await sessionIn(workspace, whole), chatOf(whole)];
    await ask(workspace, "flush", { agent: agentId, session, chat, session_id: ctx.sessionId ?? turn.sessionId });
  });

  // OpenClaw puts MEMORY.md into the prompt of every direct chat, whoever is writing, users/ID/USER.md into any chat
  // that this person owns, and USER.md and SOUL.md into all chats, marked parts included.
  api.registerHook(
    "agent:bootstrap",
    async ({ context }) => {
      if (workspaceOf(context)) noteBootstrap(context);
      const session = await restriction(context);
      if (!session) return;
      const given = context.bootstrapFiles;
      context.bootstrapFiles = []; // If anything fails below, the prompt gets none of them.
      const home = context.workspaceDir ?? workspaceOf(context);
      const files = given.map((file) => ({
        path: path.relative(home, path.resolve(home, file.path ?? file.name)),
        content: file.content ?? "",
      }));
      const request = { files, session, chat: chatOf(currentTurn(context)) };
      const { contents = [] } = await ask(workspaceOf(context), "bootstrap", request);
      context.bootstrapFiles = given.flatMap((file, at) =>
        typeof contents[at] === "string" ? [{ ...file, content: file.missing ? undefined : contents[at] }] : [],
      );
    },
    { name: "agent-memsearch-bootstrap", description: "Keep private text out of other people's chats" },
  );

  async function mayRead({ toolName, params = {} }, workspace, session, turn) {
    const paths = toolName === "read" ? [...new Set([params.path, params.file_path].filter(Boolean))] : [];
    const asked = paths.map((path) => ask(workspace, "readable", { path, session, chat: chatOf(turn) }));
    return paths.length > 0 && (await Promise.all(asked)).every((answer) => answer.readable);
  }

  /** In the owner's own turn, hold a call back once if a rule of theirs names it. On any failure the call goes on. */
  async function remind({ toolName, params }, ctx, workspace, turn) {
    try {
      if (!workspace || !ACTING.includes(toolName) || isUnattended(turn)) return undefined;
      const request = { session: "main", session_id: ctx.sessionId ?? ctx.sessionKey, tool_input: params };
      const { text } = await ask(workspace, "remind", request);
      return text ? { block: true, blockReason: text } : undefined;
    } catch {
      return undefined;
    }
  }

  api.on("before_tool_call", async (event, ctx) => {
    const [workspace, turn, session] = [workspaceOf(ctx), currentTurn(ctx), await restriction(ctx)];
    if (!session) return remind(event, ctx, workspace, turn);
    const allowed = [...TOOLS.map((tool) => tool.hostName), ...(await settingsOf(workspace)).group_tools];
    if (mayCall(event, turn, allowed) || (await mayRead(event, workspace, session, turn))) return undefined;
    return { block: true, blockReason: REFUSAL };
  });

  // A line such as `MEDIA:./MEMORY.md` in a reply has OpenClaw attach that file, with no tool.
  api.on("reply_payload_sending", async ({ payload, sessionKey }) => {
    const ctx = { sessionKey, agentId: agentOf(sessionKey) };
    if (!(await restriction(ctx))) return undefined;
    const safe = withoutAttachments(payload, (await settingsOf(workspaceOf(ctx))).group_tools);
    return safe && { payload: safe };
  });

  api.on("subagent_spawned", async ({ childSessionKey }, { requesterSessionKey }) => {
    const parent = { sessionKey: requesterSessionKey, agentId: agentOf(requesterSessionKey) };
    const byOwner = workspaceOf(parent) && (currentTurn(parent).forOwner || !(await restriction(parent)));
    if (byOwner) noteOwnersSubagent(childSessionKey);
  });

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
