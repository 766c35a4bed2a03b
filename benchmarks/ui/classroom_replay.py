"""Recording and replay of the WebSocket messages between one visitor and the server."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.frames import Frame, Opcode
from websockets.streams import StreamReader

_WEBSOCKET_PATH = "/_stcore/stream"
_BUFFER_BYTES = 2**24
_RESPONSE_TIMEOUT_SECONDS = 120


@dataclass
class Request:
    """A client message that runs a page or a fragment."""

    step_name: str
    message: bytes
    sent_time: float = field(default_factory=time.perf_counter)
    latency: float = float("inf")  # seconds until the script finished


@dataclass
class Recording:
    """The requests of one visitor."""

    step_name: str = ""
    requests: list[Request] = field(default_factory=list)
    display_latencies: list[float] = field(default_factory=list)  # seconds for each step; only with a browser
    errors: list[str] = field(default_factory=list)
    script_finished: asyncio.Event = field(default_factory=asyncio.Event)

    def record_client_message(self, message: bytes) -> None:
        if BackMsg.FromString(message).HasField("rerun_script"):
            self.requests.append(Request(self.step_name, message))
            self.script_finished.clear()

    def record_server_message(self, message: bytes) -> None:
        response = ForwardMsg.FromString(message)
        element = response.delta.new_element
        if element.HasField("exception") or element.alert.format == Alert.ERROR:
            self.errors.append(f"{self.step_name}: {element.exception.type or element.alert.body}")
        if response.HasField("script_finished") and response.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            for request in self.requests:
                request.latency = min(request.latency, time.perf_counter() - request.sent_time)
            self.script_finished.set()


@asynccontextmanager
async def run_recording_proxy(server_url: str, recording: Recording) -> AsyncIterator[str]:
    """Yield the URL of a loopback TCP proxy for `server_url`, which adds each WebSocket message to `recording`."""
    server = urlsplit(server_url)

    async def handle_connection(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        server_reader, server_writer = await asyncio.open_connection(server.hostname, server.port)
        await asyncio.gather(
            _forward_stream(client_reader, server_writer, recording.record_client_message, masked=True),
            _forward_stream(server_reader, client_writer, recording.record_server_message, masked=False),
        )

    async with await asyncio.start_server(handle_connection, "127.0.0.1", 0, limit=_BUFFER_BYTES) as proxy:
        yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"


async def _forward_stream(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_message: Callable[[bytes], None], masked: bool
) -> None:
    stream = StreamReader()
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        headers = await reader.readuntil(b"\r\n\r\n")
        writer.write(headers)
        # `Frame.parse` is a generator that yields while it needs more data, and returns the frame.
        parser = Frame.parse(stream.read_exact, mask=masked) if b"upgrade: websocket" in headers.lower() else None
        while chunk := await reader.read(_BUFFER_BYTES):
            writer.write(chunk)
            if parser:
                stream.feed_data(chunk)
            while parser:
                try:
                    next(parser)
                    break
                except StopIteration as completion:
                    parser = Frame.parse(stream.read_exact, mask=masked)
                    if completion.value.opcode == Opcode.BINARY:
                        on_message(bytes(completion.value.data))
    writer.close()


async def replay_recording(
    server_url: str, original: Recording, draw_think_time: Callable[[], float], seed: int
) -> Recording:
    """Send the requests of `original` without a browser, each after the response to the previous one."""
    recording = Recording()
    websocket_url = server_url.replace("http", "ws") + _WEBSOCKET_PATH
    async with connect(websocket_url, max_size=None, compression=None, proxy=None) as websocket:
        for request in original.requests:
            if request.step_name != recording.step_name:
                await asyncio.sleep(draw_think_time())
            recording.step_name = request.step_name
            message = _replace_seed(request.message, seed)
            recording.record_client_message(message)
            await websocket.send(message)
            while not recording.script_finished.is_set():
                response = await asyncio.wait_for(websocket.recv(decode=False), _RESPONSE_TIMEOUT_SECONDS)
                recording.record_server_message(response)
    return recording


def _replace_seed(message: bytes, seed: int) -> bytes:
    """Set the Cascade page's random seed, so that a second replay does not hit the server's result cache."""
    request = BackMsg.FromString(message)
    for widget in request.rerun_script.widget_states.widgets:
        value_field = widget.WhichOneof("value")
        if widget.id.endswith("CascadeSettings.random_seed") and value_field:
            setattr(widget, value_field, seed)
    return request.SerializeToString()
