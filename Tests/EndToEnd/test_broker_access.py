"""Getting into a broker: logins, certificates, and what `doctor` says when that fails."""

import base64
import json
import random
import subprocess
import sys

import pytest
from broker_rig import PASSWORDS, Broker
from harness import PROFILES, RECORDINGS, eventually, need

NAME = "venue.test"
# Takes connections and, by its argument, keeps them silently or answers in another protocol and resets them.
IMPOSTOR = """
import socket, struct, sys
server, held = socket.create_server(("", 7000)), []
print("listening", flush=True)
while True:
    held.append(server.accept()[0])
    print(held[-1].recv(4096), flush=True)
    if sys.argv[1] == "web":
        held[-1].sendall(b"HTTP/1.1 400 Bad Request\\r\\n\\r\\n")
    if sys.argv[1] != "silent":
        held[-1].setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        held.pop().close()
"""


@pytest.fixture
def broker(lan, tmp_path):
    """Not started yet. Its host knows it as NAME, beside a dead address, and asks no name server."""
    host = lan(1, avahi=False).hosts[0]
    host.shell(
        f"printf '10.77.0.99 {NAME}\\n{host.ip} {NAME} alias.test\\n' > /run/hosts; mount --bind /run/hosts /etc/hosts;"
        "echo 'hosts: files' > /run/nsswitch.conf; mount --bind /run/nsswitch.conf /etc/nsswitch.conf;"
        "ip route add unreachable 10.77.0.99"
    )
    return Broker(host, tmp_path / "broker")


@pytest.fixture
def aiko(broker, person):
    return person("Aiko", broker.host)


def certify(broker, names=f"DNS:{NAME}", days=30):
    """Switches TLS on with a certificate that signs itself, and returns that."""
    need("openssl")
    for command in [
        f"req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=venue -addext subjectAltName={names}"
        " -keyout broker.key -out request",
        f"x509 -req -in request -key broker.key -copy_extensions copy -days {days} -out broker.pem",
    ]:
        subprocess.run(["openssl", *command.split()], cwd=broker.folder, check=True, capture_output=True)
    broker.enable("tls")
    return broker.folder / "broker.pem"


def finding(device, *options):
    done = device.command("doctor", "--json", "--no-discovery", *options, status=None)
    assert PASSWORDS["guest"] not in done.stdout + done.stderr
    (found,) = [finding for finding in json.loads(done.stdout) if finding["check"] == "broker"]
    assert found["status"] != "problem" or (found["fix"] and done.returncode == 1)
    return f"{found['status']}: {found['detail']}"


def test_an_exchange_over_tls_with_the_login_in_the_environment(broker, aiko, person, monkeypatch):
    certificate = certify(broker, f"DNS:{NAME},IP:{broker.host.ip}")
    broker.start()
    monkeypatch.setenv("SHAKEMATCH_BROKER_USER", "guest")
    monkeypatch.setenv("SHAKEMATCH_BROKER_PASSWORD", PASSWORDS["guest"])
    # The largest kind of profile fills the window of chunks several times over.
    ben = person("Ben", broker.host)
    picture = (PROFILES / "ben.png").read_bytes() + random.Random(1).randbytes(250_000)
    card = broker.folder / "card.json"
    card.write_text(json.dumps({"userName": "Ben", "userID": "ben", "userImage": base64.b64encode(picture).decode()}))
    ben.command("profile", "import", card)
    runs = [
        device.start(
            "--broker",
            f"mqtts://{host}",
            "--broker-ca",
            certificate,
            "--no-confirm",
            "--replay",
            RECORDINGS / file,
            "--loop",
        )
        for device, host, file in [(aiko, NAME, "together-a.csv"), (ben, broker.host.ip, "together-b.csv")]
    ]
    for run in runs:
        run.wait_for("received")
        assert PASSWORDS["guest"] not in run.text
    assert aiko.received()[0]["profile"] == ben.profile() and ben.received_names() == ["Aiko"]
    assert finding(aiko, "--broker", f"mqtts://{NAME}", "--broker-ca", certificate).startswith("ok")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert finding(aiko, "--broker", f"mqtts://{NAME}").startswith("ok"), "the system's authorities are trusted"


def test_doctor_tells_an_unreachable_broker(broker, aiko):
    assert finding(aiko, *broker.options) == f"problem: Cannot reach the broker {broker.url}:1883: connection refused."
    assert "its name is not known" in finding(aiko, "--broker", "mqtt://nowhere.test")
    broker.host.shell("ip neigh add 10.77.0.98 lladdr 02:00:00:00:00:98 dev eth0")
    assert "no answer" in finding(aiko, "--broker", "mqtt://10.77.0.98")


def test_the_cause_is_told_by_a_library_that_overwrites_errno(broker, aiko, tmp_path, monkeypatch):
    need("gcc")
    # Stands in for libmosquitto 2.1, which fails with MOSQ_ERR_ERRNO and "bad file descriptor".
    source = "#include <errno.h>\nint mosquitto_connect_bind_v5(void) { errno = EBADF; return 14; }"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "new.so"], input=source, text=True, check=True
    )
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "new.so"))
    assert finding(aiko, *broker.options).endswith("connection refused.")


def test_doctor_and_run_tell_a_refused_login(broker, aiko):
    broker.start()
    assert "unencrypted" in finding(aiko, *broker.options)
    assert "refused the login" in finding(aiko, "--broker", broker.url)
    broker.login.write_text("guest:not-the-password")
    assert "refused the login" in finding(aiko, *broker.options)
    run = aiko.start(*broker.options)
    run.wait_for_text("refused the login")
    assert "refused the login" in finding(aiko), "with no option, it asks the running device"
    assert run.stop() == 0 and "not-the-password" not in run.text


def test_a_broker_that_works_makes_up_for_a_missing_avahi(broker, aiko):
    aiko.start(*broker.options).wait_for_text("connection refused")

    def statuses():
        findings = json.loads(aiko.command("doctor", "--json", status=None).stdout)
        return [finding["status"] for finding in findings if finding["check"] in ("avahi", "broker")]

    assert statuses() == ["problem", "problem"]
    broker.start()
    eventually(lambda: statuses() == ["warning", "ok"])


def test_doctor_tells_access_rules_that_let_nothing_through(broker, aiko):
    (broker.folder / "access.acl").write_text("user guest\ntopic readwrite other/#\n")
    assert "passes on none" in finding(aiko, *broker.start().options)


@pytest.mark.parametrize(
    ("host", "days", "is_trusted", "reason"),
    [
        (NAME, 30, False, "self-signed certificate"),
        (NAME, 0, True, "certificate has expired"),
        ("alias.test", 30, True, "hostname mismatch"),
        ("10.77.0.1", 30, True, "IP address mismatch"),
    ],
)
def test_doctor_tells_a_bad_certificate(broker, aiko, host, days, is_trusted, reason):
    trust = ["--broker-ca", certify(broker, days=days)] * is_trusted
    options = ["--broker", f"mqtts://{host}", "--broker-login", broker.start().login, *trust]
    assert finding(aiko, *options) == f"problem: The broker mqtts://{host}:8883 has a bad certificate: {reason}."


def test_doctor_tells_the_wrong_scheme_for_a_port(broker, aiko):
    certify(broker)
    broker.start()
    for url in [f"mqtt://{NAME}:8883", f"mqtts://{NAME}:1883"]:
        assert "doesn't speak MQTT" in finding(aiko, "--broker", url, "--broker-login", broker.login)


@pytest.mark.parametrize("manner", ["silent", "web", "reset"])
def test_a_server_that_is_no_broker_is_asked_for_by_name_and_gets_no_password(broker, aiko, manner):
    server = broker.host.start(sys.executable, "-c", IMPOSTOR, manner)
    server.wait_for_text("listening")
    options = ["--broker", f"mqtts://{NAME}:7000", "--broker-login", broker.login]
    assert "doesn't speak MQTT" in finding(aiko, *options)
    server.wait_for_text(NAME)
    assert "sesame" not in server.text


def test_a_broker_that_never_answers_holds_up_nothing(broker, aiko, person):
    broker.host.shell("ip neigh add 10.77.0.98 lladdr 02:00:00:00:00:98 dev eth0")
    options = ["--broker", "mqtt://10.77.0.98", "--no-discovery", "--loop", "--replay"]
    first = aiko.start(*options, RECORDINGS / "together-a.csv")
    second = person("Ben", broker.host).start(*options, RECORDINGS / "together-b.csv", "--peer", first.address)
    for run in (first, second):
        run.wait_for("received")
    assert [first.stop(), second.stop()] == [0, 0]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--broker", "mqtt://guest:hush-hush@127.0.0.1"], "--broker-login"),
        (["--broker", "guest:hush-hush@127.0.0.1"], "--broker-login"),
        (["--broker", "http://127.0.0.1"], "mqtt://HOST"),
        (["--broker", "mqtt://127.0.0.1", "--broker-login", "MISSING"], "no such file"),
        (["--broker", "mqtt://127.0.0.1", "--broker-login", "guest:hush-hush"], "no such file"),
        (["--broker", "mqtt://127.0.0.1", "--broker-login", "FILE"], "USER:PASSWORD"),
        (["--broker", "mqtt://127.0.0.1", "--broker-login", "/dev/zero"], "limit"),
        (["--broker", "mqtts://127.0.0.1", "--broker-ca", "FILE"], "Cannot read a certificate"),
        (["--broker", "mqtt://127.0.0.1", "--broker-ca", "FILE"], "only mqtts://"),
        (["--broker-ca", "FILE"], "goes with --broker"),
    ],
)
def test_unusable_options_are_refused_without_showing_a_password(aiko, tmp_path, options, complaint):
    (tmp_path / "FILE").write_text("hush-hush\n")
    options = [tmp_path / word if word.isupper() else word for word in options]
    done = aiko.command("run", "--timeout", "0", *options, status=2)
    assert complaint in done.stderr and "hush-hush" not in done.stdout + done.stderr
