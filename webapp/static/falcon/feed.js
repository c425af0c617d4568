const RETRY_MS = 1000;

/** Hands on each event of a search once and in order, across dropped connections. */
export function follow(path, { onEvent, onConnection }) {
  let cursor = 0;
  let socket;
  let stopped = false;

  function connect() {
    socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${path}?after=${cursor}`);
    socket.onopen = () => onConnection(true);
    socket.onmessage = (message) => {
      const event = JSON.parse(message.data);
      cursor = event.seq;
      onEvent(event);
    };
    socket.onclose = () => {
      if (stopped) return;
      onConnection(false);
      setTimeout(connect, RETRY_MS);
    };
  }

  connect();
  return () => {
    stopped = true;
    socket.close();
  };
}
