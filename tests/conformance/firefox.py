"""Headless Firefox, driven through WebDriver BiDi on a port of its own choosing."""

import base64
import json
import socket
import struct
import time
from pathlib import Path
from typing import Any

from browser import PATIENCE, Browser

# They keep it off the network, and let a test change the address as often as it likes.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.navigation.navigationRateLimit.count": 0,
}
KEY_CODES = {
    "Enter": "\ue006",
    "Escape": "\ue00c",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class WebSocket:
    """As much of RFC 6455 as a client needs whose server sends only text."""

    def __init__(self, port: int, path: str) -> None:
        self.stream = socket.create_connection(("127.0.0.1", port), PATIENCE).makefile("rwb")
        self.stream.write(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {base64.b64encode(bytes(16)).decode()}\r\n\r\n".encode()
        )
        self.stream.flush()
        reply = list(iter(lambda: self.stream.readline().strip(), b""))
        if not reply or b" 101 " not in reply[0]:
            raise ConnectionRefusedError(f"Firefox answered {reply}")

    def send(self, text: bytes) -> None:
        """A client must mask what it sends. This mask flips every bit."""
        size = len(text)
        length = struct.pack(">B", 0x80 | size) if size < 126 else struct.pack(">BH", 254, size)
        self.stream.write(b"\x81" + length + b"\xff" * 4 + bytes(byte ^ 0xFF for byte in text))
        self.stream.flush()

    def receive(self) -> bytes:
        header = self.stream.read(2)
        if len(header) < 2:
            raise RuntimeError("Firefox ended")
        length = header[1]
        if length >= 126:
            length = int.from_bytes(self.stream.read(2 if length == 126 else 8), "big")
        return self.stream.read(length) + (b"" if header[0] & 0x80 else self.receive())


class Firefox(Browser):
    def __init__(self, profile: Path) -> None:
        profile.mkdir(exist_ok=True)
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in PREFERENCES.items())
        (profile / "user.js").write_text("".join(lines))
        command = ["sh", "-c", 'exec "$@" >/dev/null 2>&1', "sh", "firefox-esr", "--headless"]
        super().__init__([*command, "--profile", str(profile), "--remote-debugging-port", "0"])
        try:
            self.socket = WebSocket(self.await_port(profile), "/session")
            self.call("session.new", capabilities={})
        except (OSError, RuntimeError):
            self.close()
            raise
        self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
        self.tab = self.call("browsingContext.create", type="tab")
        self.tab = {"context": self.tab["context"]}
        self.resize(1280, 720)

    def await_port(self, profile: Path) -> int:
        notice = profile / "WebDriverBiDiServer.json"
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            if notice.exists() and (text := notice.read_text()):
                return int(json.loads(text)["ws_port"])
            time.sleep(0.1)
        raise RuntimeError("firefox-esr is not installed, or does not start")

    def call(self, method: str, **parameters: Any) -> Any:
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": parameters}
        self.socket.send(json.dumps(request).encode())
        while (message := json.loads(self.socket.receive())).get("id") != self.sent:
            if message.get("method") == "log.entryAdded":
                self.complaints.append(json.dumps(message["params"]))
            elif message.get("method") == "network.beforeRequestSent":
                self.requests.append(message["params"]["request"]["url"])
        if "error" in message:
            raise RuntimeError(f"{method}: {message['message']}")
        return message["result"]

    def evaluate(self, expression: str) -> Any:
        as_json = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        answer = self.call(
            "script.evaluate", expression=as_json, target=self.tab, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']['text']}")
        return json.loads(answer["result"]["value"])

    def navigate(self, address: str) -> None:
        self.call("browsingContext.navigate", url=address, wait="complete", **self.tab)

    def resize(self, width: int, height: int) -> None:
        viewport = {"width": width, "height": height}
        self.call("browsingContext.setViewport", viewport=viewport, **self.tab)

    def perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.call("input.performActions", actions=[source], **self.tab)

    def send_key(self, key: str) -> None:
        self.type_text(key if len(key) == 1 else KEY_CODES[key])

    def type_text(self, text: str) -> None:
        strokes = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.perform("key", strokes)

    def click_at(self, x: int, y: int) -> None:
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def screenshot(self, path: Path) -> None:
        picture = self.call("browsingContext.captureScreenshot", **self.tab)
        path.write_bytes(base64.b64decode(picture["data"]))
