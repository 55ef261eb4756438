// The last messages of a turn's own chat. memsearch takes the envelopes off, and picks the turns.

import { groupsShareKeys, hasOwnKey } from "./sessions.js";

// An agent that works with tools says many things in one turn.
const MOST_MESSAGES = 40;
const END_CHARS = 10_000;

function textOf({ content }) {
  const blocks = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const spoken = blocks.filter((block) => block?.type === "text" && typeof block.text === "string");
  const text = spoken.map((block) => block.text).join("\n\n");
  return text.length > 2 * END_CHARS ? `${text.slice(0, END_CHARS)}\n${text.slice(-END_CHARS)}` : text;
}

/** Without what other people wrote, and the replies to them. */
function ownersOnly(messages, turn) {
  let own = false;
  return messages.filter(({ role, runtimeContextCarrier, __openclaw: about }) => {
    if (role === "user" && !runtimeContextCarrier && !about?.runtimeContextCarrier) {
      own = !about?.senderId || about.senderId === turn.sender || about.senderIsOwner === true;
    }
    return own;
  });
}

/**
 * What was said before this turn, without tool calls and their results.
 *
 * Under a key that several chats share, the messages may be another chat's. There only the owner gets any, and none if
 * groups have the key too.
 */
export function historyOf(messages, turn, session, config) {
  const shared = !hasOwnKey(turn);
  if (!Array.isArray(messages) || (shared && (session !== "main" || groupsShareKeys(config)))) return [];
  const said = messages.filter((message) => message?.role === "user" || message?.role === "assistant");
  const history = [];
  for (const message of (shared ? ownersOnly(said, turn) : said).reverse()) {
    const { role, provenance } = message;
    const runtimeContextCarrier = message.runtimeContextCarrier || message.__openclaw?.runtimeContextCarrier;
    const text = textOf(message);
    if (text && history.unshift({ role, text, provenance, runtimeContextCarrier }) === MOST_MESSAGES) break;
  }
  return history;
}
