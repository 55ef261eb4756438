// No single hook is told all there is to know about a turn, so the facts are gathered here as they go by.

import { parentKey } from "./sessions.js";

// The gateway loads a plugin twice, and sends some hooks to each copy.
const shared = (globalThis[Symbol.for("agent-memsearch.turns.2")] ??= {
  turns: new Map(),
  groups: new Map(),
  ownersSubagents: new Map(),
});
const MOST_KEPT = 5000;

const slot = (ctx) => `${ctx.agentId}\n${parentKey(ctx.sessionKey)}`;

function keep(map, key, value) {
  map.delete(key);
  map.set(key, value);
  if (map.size > MOST_KEPT) map.delete(map.keys().next().value);
  return value;
}

/** A message has come in. It may be steered into a turn that is running under the same key. */
export function noteMessage(event, ctx) {
  // `isGroup` is false for any group whose name the channel doesn't pass on, so only true is evidence.
  if (event.isGroup) keep(shared.groups, `${event.channel}\n${ctx.conversationId}`, true);
  for (const turn of shared.turns.values()) {
    if (turn.key !== event.sessionKey) continue;
    const sameChat = turn.channel === event.channel && turn.sender === event.senderId && !event.isGroup;
    if (!sameChat) turn.disturbed = true;
  }
}

/** Record what an agent hook says. A session runs one turn at a time, so a new run replaces the last. */
export function noteRun(ctx) {
  if (parentKey(ctx.sessionKey) !== ctx.sessionKey) return; // A helper runs within its parent's turn.
  const earlier = shared.turns.get(slot(ctx));
  const sameRun = ctx.runId !== undefined && earlier?.run === ctx.runId;
  keep(shared.turns, slot(ctx), {
    ...(sameRun ? earlier : {}),
    run: ctx.runId,
    key: ctx.sessionKey,
    sessionId: ctx.sessionId,
    channel: ctx.channel ?? ctx.messageProvider,
    sender: ctx.senderId,
    chat: ctx.chatId,
    trigger: ctx.trigger,
    ...(ctx.inputProvenance ? { relayed: ctx.inputProvenance.kind !== "external_user" } : {}),
  });
}

/** Only a tool factory is told that the local terminal's user is the operator. */
export function noteRequester(ctx) {
  const turn = shared.turns.get(slot(ctx));
  if (turn && turn.key === ctx.sessionKey && turn.sender === ctx.requesterSenderId) turn.operator = ctx.senderIsOwner === true;
}

export const noteOwnersSubagent = (key) => keep(shared.ownersSubagents, key, true);

/** Keep the event's context itself, since later hooks may change its files. */
export function noteBootstrap(context) {
  const turn = shared.turns.get(slot(context));
  if (turn && turn.key === context.sessionKey) turn.bootstrap = context;
}

/** What `noteBootstrap` kept for this run, once: it holds the text of every file. */
export function takeBootstrap(ctx) {
  const turn = shared.turns.get(slot(ctx));
  if (!turn || turn.key !== ctx.sessionKey) return undefined;
  const { bootstrap } = turn;
  delete turn.bootstrap;
  return bootstrap;
}

/** The session's current turn. Of one that was never seen to start, only the key is known. */
export function currentTurn(ctx) {
  const turn = shared.turns.get(slot(ctx)) ?? { key: ctx.sessionKey };
  const inGroup = !!turn.sender && shared.groups.has(`${turn.channel}\n${turn.chat}`);
  // A subagent that is bound to a thread also takes turns from whoever writes there.
  return { ...turn, inGroup, forOwner: shared.ownersSubagents.has(turn.key) && !turn.sender && !turn.disturbed };
}

/** The turn that a tool was made for. If the session has moved on to someone else's, it is in doubt. */
export function turnOfTool(ctx) {
  const turn = currentTurn(ctx);
  return turn.sender === ctx.requesterSenderId ? turn : { key: ctx.sessionKey, disturbed: true };
}
