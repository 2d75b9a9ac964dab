import { App } from "@slack/bolt";

// A Bolt app that stores nothing.
const app = new App({
  token: process.env.SLACK_BOT_TOKEN,
  signingSecret: process.env.SLACK_SIGNING_SECRET,
  clientOptions: { slackApiUrl: process.env.SLACK_API_URL },
});
app.command("/draft", ({ ack }) => ack("Working on it."));
const server = await app.start({ port: 0, host: "127.0.0.1" });
console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
console.log(JSON.stringify({ msg: "Ready" }));
