"""With a Mosquitto that is set up as someone else's might be, on loopback."""

import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from uavlit.errors import UserError
from uavlit.monitor.network.broker import Broker
from uavlit.monitor.network.mosquitto import LocalBroker
from uavlit.monitor.network.outbox import Outbox
from uavlit.monitor.network.publishing import publishing
from uavlit.monitor.records import to_json

KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
CERTIFICATES = f"""
openssl req -x509 {KEY} -keyout ca.key -out ca.crt -subj /CN=authority
echo subjectAltName=IP:127.0.0.1 > names
for name in server client; do
    openssl req {KEY} -keyout $name.key -subj /CN=$name |
        openssl x509 -req -CA ca.crt -CAkey ca.key -set_serial 2 -extfile names -out $name.crt
done
openssl pkey -in client.key -aes128 -passout pass:secret -out locked.key
"""
SETTINGS = "cafile ca.crt\nrequire_certificate true\nmax_packet_size 65536\n"
FLAGS = "--user ops@site --password-file password --topic-prefix site/rf/"
TLS_FLAGS = "--ca-file ca.crt --cert-file client.crt --key-file client.key"


@pytest.fixture
def certificates(broker_folder, monkeypatch):
    monkeypatch.chdir(broker_folder)
    subprocess.run(["bash", "-ec", CERTIFICATES], check=True, capture_output=True)


@pytest.fixture
def local(broker_folder, certificates):
    """It wants a client certificate and the user `ops@site`, and passes only 64 KiB, under site/rf."""
    broker = LocalBroker(broker_folder, ["ops@site"])
    Path("mosquitto.conf").write_text(Path("mosquitto.conf").read_text().replace("max_packet_size", "#") + SETTINGS)
    Path("mosquitto.acl").write_text("user ops@site\ntopic site/rf/#\n")
    Path("password").write_text(broker.passwords["ops@site"])
    with broker:
        yield broker


@pytest.fixture
def login(local):
    files = {"cert_file": Path("client.crt"), "key_file": Path("client.key")}
    address, password = f"127.0.0.1:{local.port}", local.passwords["ops@site"]
    return Broker.at(address, password, Path("ca.crt"), user="ops@site", prefix="site/rf", **files)


@pytest.fixture
def slow_link(local):
    """The port of a proxy that passes 512 kbit/s, and the sizes of what it has passed."""
    passed = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(4096):
                time.sleep(len(data) * 8 / 512e3)
                passed.append(len(data))
                sink.sendall(data)

    def connect():
        near = sockets.enter_context(server.accept()[0])
        far = sockets.enter_context(socket.create_connection(("127.0.0.1", local.port)))
        threading.Thread(target=pump, args=(far, near), daemon=True).start()
        pump(near, far)

    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as sockets:
        threading.Thread(target=connect, daemon=True).start()
        yield server.getsockname()[1], passed


def test_a_slow_link_to_a_strict_broker_carries_each_decision_once(start_center, login, slow_link, receiver, hops):
    center, (port, passed) = start_center(*FLAGS.split(), *TLS_FLAGS.split(), "--until-ended", "1"), slow_link
    outbox, heard = Outbox(receiver), hops(3.5)
    with publishing(outbox, "north", replace(login, port=port), print, linger_s=30):
        outbox.put(heard)
    assert outbox.is_whole and f"{len(heard):,} decisions" in center.communicate(timeout=60)[0]
    assert sum(passed) < 1.1 * sum(len(to_json(emission)) for emission in heard)


def test_a_private_authority_is_trusted_where_python_is_strict(login, monkeypatch):
    def as_from_python_3_13(usual=ssl.create_default_context, **options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_python_3_13)
    with login.connection("north", "site/rf/x", print, print) as client:
        assert client.is_connected()


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"cert_file": None}, "--cert-file"),
        ({"user": None}, "refused north.*--user"),
        ({"ca_file": "client.crt"}, "not trusted"),
        ({"key_file": None}, "there is no --key-file"),
        ({"key_file": "server.key"}, "its own key in client.crt and server.key"),
        ({"key_file": "locked.key"}, "has a passphrase"),
    ],
)
def test_a_wrong_login_names_its_cause(login, changes, fault):
    with pytest.raises(UserError, match=fault), replace(login, **changes).connection("north", "x", print, print):
        pass


@pytest.mark.parametrize(
    "options",
    [{"prefix": "a/#"}, {"prefix": "+"}, {"prefix": "/"}, {"user": ""}, {"user": "\udce9"}, {"key_file": "k"}],
)
def test_a_bad_flag_is_refused(options):
    with pytest.raises(UserError, match=r"--(topic-prefix|user|key-file) "):
        Broker.at("127.0.0.1", **options)


def test_a_certificate_stands_in_for_a_password():
    """Nothing here connects."""
    assert Broker.at("broker.invalid", cert_file=Path("client.pem")).tls
