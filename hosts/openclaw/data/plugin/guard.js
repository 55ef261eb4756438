// What a turn that isn't the owner's may do. Whatever is not named here is refused. No state and no I/O.

// These reach no file and no other chat.
const HARMLESS = ["web_search", "x_search", "web_fetch", "tts", "ask_user", "progress_card", "heartbeat_respond"];
// These find other tools or call them, and each such call comes through the guard again.
const LEADING_ON = ["tool_search", "tool_describe", "tool_call", "tool_search_code", "toolsearch", "wait"];
const READING = ["read", "memory_search", "memory_get", "wiki_search", "wiki_get"];
const HISTORY = ["sessions_list", "sessions_history", "sessions_search", "conversations_list"];

const PLAIN_MESSAGE = ["action", "message", "emoji", "messageId", "replyTo", "silent", "final"];
const SOUND = /\.(mp3|ogg|opus|wav|m4a)$/i;

const isAllowed = (name, allowed) => allowed.some((each) => each.trim().toLowerCase() === name.toLowerCase());

/** Whether a call of `message` only writes into the turn's own chat, with no attachment. */
function staysInItsChat(params, turn) {
  const here = { channel: [turn.channel], target: [turn.chat, `${turn.channel}:${turn.chat}`] };
  const given = Object.entries(params).filter(([, value]) => value && value.length !== 0);
  const isPlain = ([key, value]) => PLAIN_MESSAGE.includes(key) || (Object.hasOwn(here, key) && here[key].includes(value));
  return ["send", "react"].includes(params.action) && given.every(isPlain) && !/MEDIA:|!\[/i.test(params.message ?? "");
}

/**
 * Whether the call may go ahead, but for `read`, which depends on its file.
 *
 * `allowed` are our own tools and those of the `group_tools` setting. A subagent that the owner started keeps the tools
 * that it works with, and loses only those for reading memory and other chats.
 */
export function mayCall({ toolName, toolKind, params = {} }, turn, allowed) {
  if (isAllowed(toolName, [...allowed, ...HARMLESS, ...LEADING_ON]) || toolKind === "code_mode_exec") return true;
  if (turn.forOwner) return !isAllowed(toolName, [...READING, ...HISTORY]);
  return toolName === "message" && staysInItsChat(params, turn);
}

/** The reply without the files of this machine that the model has attached to it. Speech stays. */
export function withoutAttachments(payload, allowed) {
  const stays = (url) => /^https?:/i.test(url) || SOUND.test(url);
  const urls = [payload.mediaUrl, ...(payload.mediaUrls ?? [])].filter(Boolean);
  if (urls.every(stays) || isAllowed("attachments", allowed)) return undefined;
  const mediaUrls = [...new Set(urls.filter(stays))];
  return { ...payload, mediaUrl: mediaUrls[0], mediaUrls, attachments: undefined };
}
