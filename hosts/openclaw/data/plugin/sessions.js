// Who a turn's reply goes to, and so which session it gets. No state and no I/O.

const KINDS = { direct: "direct", dm: "direct", group: "group", channel: "group", room: "group", subagent: "subagent" };
const UNATTENDED = new Set(["heartbeat", "cron", "memory"]);

/** The key of the session that a helper, such as Active Memory's, works for. Any other key is its own. */
export const parentKey = (key) => key?.replace(/:active-memory:[^:]+$/, "");

export const agentOf = (key) => key?.split(":")[1];

/** What a session key says: its kind and, for a direct chat, the channel and peer. The main key says nothing. */
function readKey(key = "") {
  const parts = parentKey(key).toLowerCase().replace(/^agent:[^:]+:/, "").replace(/:(thread|topic):.*$/, "").split(":");
  const at = parts.findIndex((part) => Object.hasOwn(KINDS, part));
  if (at < 0) return {};
  return { kind: KINDS[parts[at]], channel: at > 0 ? parts[0] : undefined, peer: parts.slice(at + 1).join(":") };
}

/** Whether the turn's session is one chat's alone. */
export const hasOwnKey = (turn) => !!readKey(turn.key).kind;

export function groupsShareKeys(config) {
  const scopes = [config?.session, ...(config?.bindings ?? []).map((binding) => binding?.session)];
  return !config || config.session?.scope === "global" || scopes.some((scope) => scope?.groupScope === "main");
}

const isOwner = (owners, channel, id) => owners.includes(id) || (!!channel && owners.includes(`${channel}:${id}`));

/**
 * The session of a turn: "main", "group", "subagent" or "unknown", which reads as a group.
 *
 * `turn` holds what the host has said of it, any part of which may be missing: `key`, `channel`, `sender`, `chat`,
 * `trigger`, `inGroup`, `operator` (the host calls the requester an owner), `relayed` (the input came from another
 * session) and `disturbed` (someone else has written into the running turn).
 */
export function sessionOf(turn, owners, config) {
  const key = readKey(turn.key);
  if (key.kind === "subagent") return "subagent";
  if (key.kind === "group" || turn.inGroup) return "group";
  if (turn.disturbed) return "unknown";
  if (turn.sender && turn.channel !== "webchat") {
    const direct = key.kind === "direct" || turn.chat === turn.sender || !groupsShareKeys(config);
    return direct && isOwner(owners, turn.channel, turn.sender) ? "main" : "unknown";
  }
  // No channel sent this. In a session that is one person's own, that person is who reads the reply.
  if (key.kind === "direct") {
    const folded = owners.map((owner) => owner.toLowerCase());
    return isOwner(folded, key.channel ?? turn.channel, key.peer) ? "main" : "unknown";
  }
  return turn.operator && turn.trigger === "user" && !turn.relayed ? "main" : "unknown";
}

/** Which group a turn is in, as a key, if it is in one. */
export function chatOf(turn) {
  if (readKey(turn.key).kind === "group") return parentKey(turn.key);
  return turn.inGroup && !turn.disturbed ? `${turn.channel}:group:${turn.chat}` : undefined;
}

/** Whether this is the host's own upkeep, outside anyone's chat. What the host gives such a turn is left alone. */
export function isUnattended(turn) {
  return UNATTENDED.has(turn.trigger) && !turn.disturbed && !turn.inGroup && !readKey(turn.key).kind;
}
