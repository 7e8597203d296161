// Answers each mention with the length of its thread. Usage: node slack.js CONFIG_AS_JSON
const { SocketModeClient } = require('@slack/socket-mode');
const { WebClient } = require('@slack/web-api');

const options = { slackApiUrl: `${JSON.parse(process.argv[2]).api_url}/` };
const web = new WebClient(process.env.SLACK_BOT_TOKEN, options);
const socket = new SocketModeClient({ appToken: process.env.SLACK_APP_TOKEN, clientOptions: options });

socket.on('app_mention', async ({ event, ack }) => {
  await ack();
  const { channel, thread_ts: ts } = event;
  let count = 0;
  for await (const page of web.paginate('conversations.replies', { channel, ts })) {
    count += page.messages.length;
  }
  await web.reactions.add({ channel, timestamp: event.ts, name: 'eyes' });
  await web.chat.postMessage({ channel, thread_ts: ts, text: `${count} up to ${event.text}` });
});
socket.on('message', ({ ack }) => ack());
socket.start();
