"""The connection to an MQTT broker."""

import ipaddress
import secrets
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

from uavlit.errors import UserError
from uavlit.monitor.network.tls import tls_context

PASSWORD_VARIABLE = "UAVLIT_MQTT_PASSWORD"
FIRST_CONTACT_S = 5.0
KEEPALIVE_S = 15
PREFIX = "uavlit"
MAX_NAME_CHARACTERS = 256  # of a user, or a prefix


@dataclass(frozen=True)
class Broker:
    """Where to connect, and how. Make one with `Broker.at`, which refuses what is not safe."""

    host: str = "127.0.0.1"
    port: int = 1883
    tls: bool = False
    ca_file: Path | None = None
    password: str | None = field(default=None, repr=False)
    user: str | None = None  # else the node's name, or the centre's
    prefix: str = PREFIX
    cert_file: Path | None = None
    key_file: Path | None = None

    @classmethod
    def at(
        cls,
        address: str,
        password: str | None = None,
        ca_file: Path | None = None,
        no_tls: bool = False,
        no_password: bool = False,
        *,
        user: str | None = None,
        prefix: str = PREFIX,
        cert_file: Path | None = None,
        key_file: Path | None = None,
    ) -> "Broker":
        """`address` is HOST or HOST:PORT. Off loopback, TLS and a password or certificate are needed unless waived."""
        if "@" in address:
            raise UserError(f"keep logins out of --broker: give --user, and {PASSWORD_VARIABLE} or --password-file")
        try:
            parts = urlsplit(address if "://" in address else f"mqtt://{address}")
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or port == 0 or parts.scheme not in ("mqtt", "mqtts") or parts.path.strip("/"):
            raise UserError("--broker must be HOST or HOST:PORT, such as 127.0.0.1:1883 or [::1]:1883")
        prefix = prefix.rstrip("/")
        for flag, name in (("--user", user), ("--topic-prefix", prefix)):
            if name is not None and not (0 < len(name) <= MAX_NAME_CHARACTERS and name.isprintable()):
                raise UserError(f"{flag} must be 1 to {MAX_NAME_CHARACTERS} printable characters")
        if "+" in prefix or "#" in prefix or prefix.startswith("$"):
            raise UserError("--topic-prefix cannot hold MQTT's wildcards + and #, or begin with $")
        if key_file and not cert_file:
            raise UserError("--key-file needs --cert-file")
        if password and not password.isprintable():
            raise UserError("the password holds a line break, or something else that is not printable text in UTF-8")
        asks_for_tls = bool(ca_file or cert_file) or parts.scheme == "mqtts"
        if no_tls and asks_for_tls:
            raise UserError("--no-tls contradicts --ca-file, --cert-file and mqtts://")
        if not (_is_loopback(host) or password or cert_file or no_password):
            raise UserError(
                f"{host} is not this machine, so it needs a password: set {PASSWORD_VARIABLE}, "
                "or give --password-file, --cert-file or --no-password"
            )
        tls = asks_for_tls or not (no_tls or _is_loopback(host))
        password = None if no_password else password
        return cls(host, port or (8883 if tls else 1883), tls, ca_file, password, user, prefix, cert_file, key_file)

    def topic(self, kind: str, node: str) -> str:
        return f"{self.prefix}/{kind}/{node}"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @contextmanager
    def connection(
        self, user: str, topic: str, on_message: Callable[[str, bytes], None], say: Callable[[str], None]
    ) -> Iterator[mqtt.Client]:
        """A client subscribed to `topic`, which reconnects by itself. `on_message` runs in the client's thread."""
        # No one can guess this id, and so push its owner off.
        client = mqtt.Client(CallbackAPIVersion.VERSION2, f"uavlit-{secrets.token_hex(8)}")
        user = self.user or user
        if self.password or self.user:
            client.username_pw_set(user, self.password or None)
        if self.tls:
            client.tls_set_context(tls_context(self.ca_file, self.cert_file, self.key_file))
        client.reconnect_delay_set(1, 2)
        watcher = _Watcher(self, user, topic, say)
        client.on_connect, client.on_disconnect = watcher.connected, watcher.lost
        client.on_subscribe = watcher.subscribed
        client.on_message = lambda _client, _data, message: on_message(message.topic, bytes(message.payload))
        self._connect(client)
        client.loop_start()
        try:
            if not watcher.answered.wait(FIRST_CONTACT_S) or watcher.fault:
                raise UserError(watcher.fault or f"{self} does not answer as an MQTT broker")
            yield client
        finally:
            client.on_disconnect = None
            client.disconnect()
            client.loop_stop()

    def _connect(self, client: mqtt.Client) -> None:
        deadline = time.monotonic() + FIRST_CONTACT_S
        while True:
            try:
                client.connect(self.host, self.port, KEEPALIVE_S)
                return
            except ssl.SSLCertVerificationError as error:
                raise UserError(f"{self} is not trusted ({error.verify_message}); see --ca-file") from None
            except (OSError, UnicodeError) as error:
                if not isinstance(error, ConnectionRefusedError) or time.monotonic() > deadline:
                    raise UserError(f"no {'TLS ' * self.tls}connection to a broker at {self}: {error}") from None
            time.sleep(0.1)  # the broker may be starting too


@dataclass
class _Watcher:
    """Subscribes at each connection, and tells of each loss once."""

    broker: Broker
    user: str
    topic: str
    say: Callable[[str], None]
    answered: threading.Event = field(default_factory=threading.Event)
    fault: str | None = None

    def connected(self, client: mqtt.Client, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            self._failed(
                f"the broker at {self.broker} refused {self.user}: {reason}; see --user and {PASSWORD_VARIABLE}"
            )
            return
        if self.fault:
            self.say(f"connected to {self.broker} again")
        self.fault = None
        client.subscribe(self.topic)

    def subscribed(self, _client: mqtt.Client, _data: Any, _id: int, reasons: list[Any], _properties: Any) -> None:
        if reasons[0].is_failure:
            self._failed(f"the broker at {self.broker} does not let {self.user} read {self.topic}; see --topic-prefix")
        self.answered.set()

    def lost(self, *_: Any) -> None:
        hint = "it may need a --cert-file that it trusts" if self.broker.tls else "if it needs TLS, give --ca-file"
        hint = "trying again" if self.answered.is_set() else hint
        self._failed(f"the broker at {self.broker} closed the connection; {hint}")

    def _failed(self, fault: str) -> None:
        if self.answered.is_set() and not self.fault:
            self.say(fault)
        self.fault = self.fault or fault
        self.answered.set()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
