// Which of the workspace's files OpenClaw puts whole into a prompt, by its own limits. A file in doubt is left out.

import { readFileSync } from "node:fs";
import path from "node:path";

const DEFAULTS = { bootstrapMaxChars: 20_000, bootstrapTotalMaxChars: 60_000, contextInjection: "always" };
const USER_CHARS = 4000;
const LEAST_ROOM = 64;

function setting({ cfg, agentId }, key) {
  const agent = cfg.agents?.entries?.[agentId] ?? cfg.agents?.list?.find((entry) => entry?.id === agentId);
  return agent?.[key] ?? cfg.agents?.defaults?.[key] ?? DEFAULTS[key];
}

/** The host's copy may be an older one, a sandbox's or another plugin's. */
function isOnDisk(file, text) {
  try {
    return readFileSync(file, "utf8").trimEnd() === text;
  } catch {
    return false;
  }
}

/** Paths within `workspace`. `bootstrap` is the context of this run's `agent:bootstrap` event, if there was one. */
export function loadedWhole(bootstrap, workspace) {
  if (!bootstrap?.cfg || !bootstrap.workspaceDir || setting(bootstrap, "contextInjection") !== "always") return [];
  const [each, loaded] = [setting(bootstrap, "bootstrapMaxChars"), []];
  let room = setting(bootstrap, "bootstrapTotalMaxChars");
  for (const file of bootstrap.bootstrapFiles ?? []) {
    if (typeof file?.path !== "string") continue;
    const text = file.missing ? `[MISSING] Expected at: ${file.path}` : String(file.content ?? "").trimEnd();
    const limit = Math.min(each, room, file.name?.toLowerCase() === "user.md" ? USER_CHARS : each);
    const name = path.relative(bootstrap.workspaceDir, path.resolve(bootstrap.workspaceDir, file.path));
    const fits = !file.missing && room >= LEAST_ROOM && text.length <= limit;
    if (fits && !name.startsWith("..") && isOnDisk(path.join(workspace, name), text)) loaded.push(name);
    room -= Math.min(text.length, limit);
  }
  return loaded;
}
