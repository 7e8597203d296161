// node bridge.js FROM TO: passes connections on. Each is a loopback port or a socket's path.
// Prints the port that it listens on.
const net = require("node:net");

const [from, to] = process.argv.slice(2).map((place) =>
  place.startsWith("/") ? { path: place } : { host: "127.0.0.1", port: Number(place) });

const server = net.createServer((near) => {
  const far = net.connect(to);
  near.on("error", () => far.destroy()).pipe(far);
  far.on("error", () => near.destroy()).pipe(near);
});
server.listen(from, () => console.log(String(server.address().port)));
