// Answers each mention with the length of its topic. Usage: node feishu.js CONFIG_AS_JSON
const lark = require('@larksuiteoapi/node-sdk');

const config = JSON.parse(process.argv[2]);
const options = { appId: config.app_id, appSecret: process.env.FEISHU_APP_SECRET, domain: config.api_url };
const { im } = new lark.Client(options);

async function answer({ message }) {
  const path = { message_id: message.message_id };
  const params = { container_id_type: 'thread', container_id: message.thread_id };
  let count = 0;
  for await (const page of await im.message.listWithIterator({ params })) count += page.items.length;
  await im.messageReaction.create({ path, data: { reaction_type: { emoji_type: 'OnIt' } } });
  const text = `${count} up to ${JSON.parse(message.content).text}`;
  const content = JSON.stringify({ zh_cn: { content: [[{ tag: 'text', text }]] } });
  await im.message.reply({ path, data: { msg_type: 'post', content, reply_in_thread: true } });
}

const eventDispatcher = new lark.EventDispatcher({}).register({ 'im.message.receive_v1': answer });
new lark.WSClient(options).start({ eventDispatcher });
