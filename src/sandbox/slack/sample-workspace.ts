import { BOT_USER_ID } from "./identity.js";
import type { WorkspaceSeed } from "./workspace.js";

const users = [
  { id: "U0ANA", name: "ana", real_name: "Ana Sample", is_admin: true },
  { id: "U0BEN", name: "ben", real_name: "Ben Sample" },
  { id: "U0CHLOE", name: "chloe", real_name: "Chloe Sample" },
  { id: "U0DEV", name: "dev", real_name: "Dev Sample" },
  { id: "U0GUEST", name: "guest", real_name: "Guest Sample", is_restricted: true },
  { id: "U0OUTSIDER", name: "outsider", real_name: "Outsider Sample", team_id: "T0OTHER", is_stranger: true },
  { id: "U0ROBOT", name: "robot", real_name: "Robot Sample", is_bot: true },
  { id: "U0GONE", name: "gone", real_name: "Gone Sample", deleted: true },
];
const everyone = users.map(({ id }) => id);

export const FINANCE = { id: "S0FINANCE", handle: "finance", users: ["U0BEN", "U0CHLOE", "U0DEV"] };

export const sampleWorkspace: WorkspaceSeed = {
  users,
  groups: [{ id: "S0LEGAL", handle: "legal", users: ["U0BEN", "U0CHLOE"] }, FINANCE],
  channels: [
    { id: "C0GENERAL", name: "general", members: [BOT_USER_ID, ...everyone] },
    { id: "C0NEWS", name: "news", members: [BOT_USER_ID, ...everyone] },
    { id: "C0REVIEW", name: "review", is_private: true, members: [BOT_USER_ID, "U0BEN", "U0CHLOE", "U0DEV"] },
    { id: "C0RANDOM", name: "random", members: everyone },
  ],
};
