const RETRY_MS = 1000;

/** Hands on each event of a search once and in order, across dropped connections. */
export function follow(path, cursor, { onEvent, onConnection }) {
  function connect() {
    const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}?after=${cursor}`);
    socket.onopen = () => onConnection(true);
    socket.onmessage = (message) => {
      const event = JSON.parse(message.data);
      cursor = event.seq;
      onEvent(event);
    };
    socket.onclose = () => {
      onConnection(false);
      setTimeout(connect, RETRY_MS);
    };
  }

  connect();
}
