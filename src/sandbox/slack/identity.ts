/** The ids of the one workspace and the one app that the stand-in knows. */
export const TEAM = { id: "T0SANDBOX", domain: "sandbox" };
export const APP_ID = "A0APP";
export const BOT_ID = "B0APP";
export const BOT_USER_ID = "U0APP";

/** The fields that mark a message as the app's own. */
export const FROM_APP = { user: BOT_USER_ID, bot_id: BOT_ID, app_id: APP_ID };

/** Slack sends this with every payload. Its `token` is obsolete and proves nothing. */
export const SENDER = { token: "unused", api_app_id: APP_ID };
