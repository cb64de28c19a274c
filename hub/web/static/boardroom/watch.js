// A room as the hub has it. The spectator socket only says when to read it again, so nothing is lost with a frame.
import { get, withQuery } from "../app/api.js";

const RETRY_MS = 1500;
// A socket can die without a word.
const CHECK_MS = 15_000;

// Gives the query, whose value is the room with `endsAt`, and a function that ends the watch.
export function watchRoom(app, id) {
  let socket, isStopped;

  function connect() {
    const address = `${location.origin.replace("http", "ws")}/ws/spectator`;
    socket = new WebSocket(withQuery(address, { room: id, changes: 1 }));
    socket.onmessage = () => query.outdate();
    // The next read connects again, so where sockets do not get through, this polls.
    socket.onclose = () => {
      socket = undefined;
      setTimeout(() => query.outdate(), RETRY_MS);
    };
  }

  async function read() {
    const { room } = await get(`/api/v1/rooms/${encodeURIComponent(id)}`);
    const isWorthWatching = !(room.closed || isStopped);
    if (isWorthWatching && !socket) connect();
    return { ...room, endsAt: room.remaining_ms === null ? null : Date.now() + room.remaining_ms };
  }

  const isAboutIt = (type, record) => type.startsWith("project.") || (type.startsWith("room.") && record.id === id);
  const query = app.query(read, { on: isAboutIt, pause: 250, every: CHECK_MS });
  const stop = () => {
    isStopped = true;
    socket?.close();
  };
  return [query, stop];
}
