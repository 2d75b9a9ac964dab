import { z } from "zod";
import { BOT_ID, BOT_USER_ID, TEAM } from "../identity.js";
import { chatMethods } from "./chat.js";
import { conversationMethods } from "./conversations.js";
import { fileMethods } from "./files.js";
import { type Method, method } from "./method.js";
import { peopleMethods } from "./people.js";
import { viewMethods } from "./views.js";

const args = z.object({});

export const methods = new Map<string, Method>(
  Object.entries({
    "auth.test": method({ tier: "high", args }, ({ origin, workspace }) => ({
      url: `${origin}/`,
      team: TEAM.domain,
      team_id: TEAM.id,
      user: workspace.user(BOT_USER_ID).name,
      user_id: BOT_USER_ID,
      bot_id: BOT_ID,
      is_enterprise_install: false,
    })),
    "apps.connections.open": method({ tier: 3, args }, ({ origin, socketUrls }) => ({
      url: `${origin.replace("http", "ws")}/link/${socketUrls.issue(null)}`,
    })),
    ...chatMethods,
    ...conversationMethods,
    ...fileMethods,
    ...peopleMethods,
    ...viewMethods,
  }),
);
