import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { connect, Server, Socket } from "node:net";
import { pipeline } from "node:stream";

// A program with a loopback of its own still has to reach the bridge, and a proxy has to be reached. A socket stays in
// the network that it was made in, so a helper makes them inside, and hands them out over Node's IPC channel.

const HELPER = `
const net = require("node:net");
const server = net.createServer().listen(Number(process.argv[1]), "127.0.0.1", () =>
  process.send("door", server, () => server.close(() => console.log())),
);
process.on("message", ({ id, port }) => {
  const socket = net.connect(port, "127.0.0.1", () => process.send(id, socket));
  socket.on("error", () => process.send(id));
});`;

/** The program starts once the helper has printed its line, and gets nothing of the channel. */
const LAUNCHER = `
{ /usr/bin/env -i LD_LIBRARY_PATH="$LD_LIBRARY_PATH" NODE_CHANNEL_FD=3 "$1" -e "$2" "$3" & } | read -r line || exit 125
shift 3
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
exec "$@" 3>&-`;

/** The command, started once `port` leads out of its network. Its fourth stream must be an IPC channel. */
export const behindDoorway = (port: number, command: readonly string[]): string[] => [
  ...["/bin/sh", "-c", LAUNCHER, "sh", process.execPath, HELPER, String(port)],
  ...command,
];

/** Connects to a port on a program's loopback. Rejects if nothing listens there. */
export type Dial = (port: number) => Promise<Socket>;

export const dialHost: Dial = async (port) => {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  return socket;
};

/** Carries what a child that was started `behindDoorway` sends to `port` on to the same port out here, until it ends. */
export function openDoorway(child: ChildProcess, port: number): Dial {
  const waiting = new Map<unknown, (socket: unknown) => void>();
  let [dials, hasEnded] = [0, false];
  let door: Server | undefined;
  child.on("message", (id, handle) => {
    if (handle instanceof Server) {
      door = Object.assign(handle, { allowHalfOpen: true, noDelay: true }).on("connection", (inner) => {
        const outer = connect({ port, host: "127.0.0.1", allowHalfOpen: true, noDelay: true });
        pipeline(inner, outer, inner, () => {});
      });
      if (hasEnded) door.close();
    } else waiting.get(id)?.(handle);
  });
  child.on("exit", () => {
    hasEnded = true;
    door?.close();
    for (const settle of waiting.values()) settle(undefined);
  });

  return (inside) =>
    new Promise((settle, reject) => {
      const id = ++dials;
      const answer = (socket: unknown): void => {
        waiting.delete(id);
        if (socket instanceof Socket) settle(socket);
        else reject(new Error("nothing listens on its port"));
      };
      waiting.set(id, answer);
      if (!door || hasEnded) answer(undefined);
      else child.send({ id, port: inside }, (error) => error && answer(undefined));
    });
}
