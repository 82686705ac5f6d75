"""A setting that cannot be honoured stops the daemon and check-config, with file, line and cause."""

import re
import subprocess

import pytest

from harness.exporter import run, write_config
from harness.web import Identity, hashed


@pytest.fixture
def refusal(web_file):
    def of(web_config):
        write_config(web_file, web_config)
        checked = run("check-config", "--web.config.file", web_file)
        assert checked.returncode == 2, checked
        served = run("--web.listen-address", "127.0.0.1:0", "--web.config.file", web_file)
        assert (served.returncode, served.stderr) == (2, checked.stderr)
        assert re.match(rf"{re.escape(str(web_file))}:\d+: ", checked.stderr), checked.stderr
        return checked.stderr

    return of


def test_a_good_file_passes(tls, web_file):
    result = run("check-config", "--web.config.file", write_config(web_file, tls()))
    assert result.returncode == 0 and f"{web_file}: ok" in result.stdout


def test_a_missing_file_is_refused(web_file):
    result = run("check-config", "--web.config.file", web_file)
    assert result.returncode == 2 and "No such file" in result.stderr


@pytest.mark.parametrize("settings, cause", [
    ({"key_file": None}, "needs both"),
    ({"cert_file": "", "key_file": "", "min_version": "TLS13"}, "needs both"),
    ({"cert_file": "absent.crt"}, "absent.crt: No such file"),
    ({"cert_file": "/dev/zero"}, "not a regular file"),
    ({"cert_file": "server.key"}, "expected a certificate"),
    ({"key_file": "server.crt"}, "expected a private key"),
    ({"key_file": "ca.key"}, "does not belong"),
    ({"cert": "text"}, "either the text or its file"),
    ({"client_ca_file": "ca.crt"}, "needs client_auth_type"),
    ({"client_ca_file": "ca.crt", "client_auth_type": "RequireAnyClientCert"}, "needs client_auth_type"),
    ({"client_auth_type": "RequireAndVerifyClientCert"}, "needs client_ca_file"),
    ({"client_auth_type": "RequireAndVerify"}, "unknown value"),
    ({"client_auth_type": "RequireAnyClientCert", "client_allowed_sans": ["a"]}, "client_allowed_sans needs"),
    ({"client_allowed_sans": []}, "would admit nobody"),
    ({"max_version": "TLS11"}, "neither TLS12 nor TLS13"),
    ({"max_version": "TLS12", "cipher_suites": ["TLS_AES_128_GCM_SHA256"]}, "neither TLS12 nor TLS13"),
    ({"cipher_suites": ["TLS_RSA_WITH_NULL_SHA"]}, "not a supported suite"),
    ({"cipher_suites": ["AES128-SHA"]}, "not a supported suite"),
    ({"curve_preferences": ["CurveP224"]}, "unknown value"),
    ({"crl_file": "revoked.pem"}, "unknown key"),
])
def test_tls_settings(refusal, tls, settings, cause):
    assert cause in refusal(tls(**settings))


@pytest.mark.parametrize("web_config, cause", [
    ({"basic_auth_user": {}}, "basic_auth_users"),
    ({"basic_auth_users": {"alice": "abJnggxhB/yWI"}}, "expected a bcrypt hash"),
    ({"basic_auth_users": {"alice": None}}, "expected a single value"),
    ({"basic_auth_users": {"alice": hashed("x").replace("$04$", "$31$")}}, "bcrypt cost"),
    ({"basic_auth_users": {"a:b": hashed("x")}}, "colon"),
    ({"http_server_config": {"headers": {"Server": "x"}}}, "unknown key"),
    ({"http_server_config": {"headers": {"X-XSS-Protection": "1\r\nSet-Cookie: x"}}}, "one line"),
    ({"rate_limit": {"interval": "1s"}}, "needs both"),
])
def test_other_settings(refusal, web_config, cause):
    assert cause in refusal(web_config)


def test_a_password_in_place_of_its_hash_is_not_shown(refusal):
    assert "hunter2" not in refusal({"basic_auth_users": {"alice": "hunter2"}})


def test_a_key_with_a_passphrase(refusal, tls, tmp_path):
    subprocess.run(["openssl", "pkey", "-in", "server.key", "-aes256", "-passout", "pass:x",
                    "-out", "locked.key"],
                   cwd=tmp_path, check=True)
    assert "no passphrase" in refusal(tls(key_file="locked.key"))


def test_a_weak_key(refusal, tls, tmp_path):
    Identity.make(tmp_path / "server", key_type="rsa:1024")
    assert "too small" in refusal(tls())


def test_a_chain_cut_short(refusal, tls, authority, tmp_path):
    with open(tmp_path / "server.crt", "a") as chain:
        chain.write(authority.cert.read_text()[:300])
    assert "damaged" in refusal(tls())
