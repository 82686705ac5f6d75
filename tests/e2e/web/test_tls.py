import ssl
from contextlib import ExitStack, closing
from http.client import HTTPSConnection
from textwrap import indent

import pytest

from harness.prometheus import job
from harness.waiting import eventually
from harness.web import Identity, hashed, replace

VERIFIED = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "ca.crt"}
AES128, AES256 = "ECDHE-ECDSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES256-GCM-SHA384"


def shown_certificate(exporter):
    host, port = exporter.address.split(":")
    return ssl.get_server_certificate((host, port), timeout=60)


def test_serves_https_and_nothing_else(secure, tls, curl):
    exporter = secure(tls())
    assert curl(exporter) == 200
    assert curl(exporter, "--tls-max", "1.2") == 200
    assert curl(exporter, scheme="http") is None


@pytest.mark.parametrize("settings, accepted, refused", [
    ({"min_version": "TLS13"}, "--tlsv1.3", "--tls-max 1.2"),
    ({"max_version": "TLS12"}, "--tls-max 1.2", "--tlsv1.3"),
    ({"min_version": "TLS10"}, "--tls-max 1.2", "--tlsv1.1 --tls-max 1.1 --ciphers DEFAULT@SECLEVEL=0"),
    ({}, f"--tls-max 1.2 --ciphers {AES128}", "--tls-max 1.2 --ciphers ECDHE-ECDSA-AES128-SHA"),
    ({"cipher_suites": ["TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"]},
     f"--tls-max 1.2 --ciphers {AES256}", f"--tls-max 1.2 --ciphers {AES128}"),
    ({"cipher_suites": ["TLS_AES_128_GCM_SHA256"]}, "--tlsv1.3", "--tls-max 1.2"),
    ({"cipher_suites": ["TLS_AES_128_GCM_SHA256"]}, "--tlsv1.3", "--tls13-ciphers TLS_AES_256_GCM_SHA384"),
    ({"curve_preferences": ["CurveP384"]}, "--curves P-384", "--curves X25519"),
])
def test_protocol_settings_are_enforced(secure, tls, curl, settings, accepted, refused):
    exporter = secure(tls(**settings))
    assert curl(exporter, *accepted.split()) == 200
    assert curl(exporter, *refused.split()) is None


@pytest.mark.parametrize("policy, without, with_strange", [
    ("RequestClientCert", 200, 200),
    ("RequireAnyClientCert", None, 200),
    ("VerifyClientCertIfGiven", 200, None),
    ("RequireAndVerifyClientCert", None, None),
])
def test_client_certificate_policies(secure, tls, curl, authority, tmp_path, policy, without, with_strange):
    authorities = {"client_ca_file": "ca.crt"} if "Verify" in policy else {}
    exporter = secure(tls(client_auth_type=policy, **authorities))
    ours, strange = Identity.make(tmp_path / "ours", authority), Identity.make(tmp_path / "strange")
    for version in ("1.2", "1.3"):
        assert curl(exporter, "--tls-max", version, *ours.for_curl()) == 200
        assert curl(exporter, "--tls-max", version) == without
        assert curl(exporter, "--tls-max", version, *strange.for_curl()) == with_strange


def test_only_the_allowed_names_pass(secure, tls, curl, authority, tmp_path):
    allowed = ["prometheus.test", "192.0.2.1", "2001:db8::1", "spiffe://test/prometheus", "ops@example.org"]
    exporter = secure(tls(**VERIFIED, client_allowed_sans=allowed))
    for names, status in {"DNS:other.test,DNS:prometheus.test": 200,
                          "IP:192.0.2.1": 200, "IP:2001:db8::1": 200,
                          "URI:spiffe://test/prometheus": 200, "email:ops@example.org": 200,
                          "DNS:prometheus.test.other": None, "DNS:*.test": None, "": None}.items():
        client = Identity.make(tmp_path / "client", authority, names)
        assert curl(exporter, *client.for_curl()) == status, names


def test_intermediates_are_sent_and_can_be_the_client_authority(secure, tls, curl, authority, tmp_path):
    middle = Identity.make(tmp_path / "middle", authority, is_authority=True)
    server = Identity.make(tmp_path / "server", middle, key_type="rsa:2048")
    (tmp_path / "all.pem").write_text(
        "".join(path.read_text() for path in (server.key, server.cert, middle.cert)))
    exporter = secure(tls(**VERIFIED | {"client_ca_file": "middle.crt"},
                          cert_file="all.pem", key_file="all.pem"))
    assert curl(exporter, *Identity.make(tmp_path / "client", middle).for_curl()) == 200
    assert curl(exporter, *Identity.make(tmp_path / "client", authority).for_curl()) is None


def test_certificates_can_stand_in_the_file_itself(secure, curl, authority, tmp_path):
    server, client = (Identity.make(tmp_path / name, authority) for name in ("server", "client"))
    files = {"cert": server.cert, "key": server.key, "client_ca": authority.cert}
    blocks = "".join(f"  {key}: |\n{indent(path.read_text(), '    ')}" for key, path in files.items())
    exporter = secure(f"tls_server_config:\n  client_auth_type: RequireAndVerifyClientCert\n{blocks}")
    assert curl(exporter, *client.for_curl()) == 200
    assert curl(exporter) is None


def test_files_saved_on_windows_work(secure, tls, curl, tmp_path):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()

    for path in (tmp_path / "server.crt", tmp_path / "server.key"):
        path.write_bytes(saved(path.read_text()))
    assert curl(secure(saved("tls_server_config:\n  cert_file: server.crt\n  key_file: server.key\n"))) == 200


def test_a_renewed_certificate_is_shown_without_a_signal(secure, tls, curl, authority, tmp_path):
    exporter = secure(tls())
    old = shown_certificate(exporter)
    renewed = Identity.make(tmp_path / "renewed", authority)

    renewed.cert.replace(tmp_path / "server.crt")
    assert shown_certificate(exporter) == old, "the new certificate is no use without its key"
    assert curl(exporter) == 200
    assert len(exporter.log_lines("does not belong")) == 1

    renewed.key.replace(tmp_path / "server.key")
    assert shown_certificate(exporter) == (tmp_path / "server.crt").read_text() != old


def test_a_replaced_client_authority_no_longer_admits(secure, tls, curl, authority, tmp_path, web_file):
    exporter = secure(tls(**VERIFIED))
    client = Identity.make(tmp_path / "client", authority)
    assert curl(exporter, *client.for_curl()) == 200
    Identity.make(tmp_path / "other", is_authority=True)
    replace(web_file, tls(**VERIFIED | {"client_ca_file": "other.crt"}))
    assert curl(exporter, *client.for_curl()) is None


def test_a_file_cut_short_does_not_drop_client_certificates(secure, tls, curl, web_file):
    exporter = secure(tls(**VERIFIED))
    replace(web_file, tls())
    assert curl(exporter) is None
    assert "reloaded" in exporter.reload()
    assert curl(exporter) == 200


def test_a_reload_cannot_turn_tls_off(secure, tls, curl, web_file):
    exporter = secure(tls())
    replace(web_file, "")
    assert "needs a restart" in exporter.reload()
    assert curl(exporter) == 200


def test_clients_that_never_shake_hands_make_way(secure, tls, curl):
    exporter = secure(tls())
    with ExitStack() as connections:
        # Left to time out, these would hold every thread for longer than curl waits.
        for _ in range(600):
            connections.enter_context(exporter.connect())
        assert curl(exporter) == 200


def test_prometheus_scrapes_with_a_certificate_and_a_password(secure, tls, authority, tmp_path,
                                                              start_prometheus):
    exporter = secure(tls(**VERIFIED) | {"basic_auth_users": {"prometheus": hashed("secret")}})
    client = Identity.make(tmp_path / "client", authority)

    def scraping(name, password):
        return job(name, exporter.address, interval="2s", scheme="https",
                   basic_auth={"username": "prometheus", "password": password},
                   tls_config={"ca_file": str(authority.cert), "cert_file": str(client.cert),
                               "key_file": str(client.key)})

    prometheus = start_prometheus(scraping("right", "secret"), scraping("wrong", "guess"))
    eventually(lambda: prometheus.value('rdma_port_state_id{job="right"}') == 4)
    eventually(lambda: prometheus.value('up{job="wrong"}') == 0)
    assert prometheus.value('rdma_port_state_id{job="wrong"}') is None


def test_a_kept_connection_ends_when_the_files_change_and_a_bad_one_shows(secure, tls, authority, tmp_path):
    exporter = secure(tls())
    client = HTTPSConnection(exporter.address, context=ssl.create_default_context(cafile=authority.cert))

    def ask():
        client.request("GET", "/metrics")
        response = client.getresponse()
        return response.will_close, b"rdma_exporter_config_last_reload_successful 1" in response.read()

    with closing(client):
        assert ask() == (False, True)
        replace(tmp_path / "web.yaml", tls(min_version="TLS13"))
        assert ask() == (True, True)
        replace(tmp_path / "web.yaml", tls(min_version="TLS99"))
        assert ask() == (False, False)
