from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.waiting import eventually
from harness.web import hashed, replace


def users(**passwords):
    return {"basic_auth_users": {user: hashed(password) for user, password in passwords.items()}}


def basic(credentials):
    return {"Authorization": "Basic " + b64encode(credentials.encode()).decode()}


def test_every_path_but_the_probes_needs_a_password(secure):
    exporter = secure(users(alice="secret"))
    for path in ("/", "/metrics", "/metrics?collect[]=ports", "/other", "/healthz/", "/healthz/../metrics"):
        response = exporter.get(path)
        assert response.status == 401, path
        assert response.headers["WWW-Authenticate"].startswith("Basic ")
    assert exporter.get("/metrics", method="HEAD").status == 401
    assert exporter.get("/metrics", basic("alice:secret")).status == 200
    assert exporter.get("/healthz").status == 200
    eventually(lambda: exporter.get("/readyz").status == 200)


def test_only_a_users_own_password_passes(secure):
    exporter = secure(users(alice="secret", bob="other"))
    assert exporter.get("/metrics", basic("alice:secret")).status == 200
    for wrong in ("alice:other", "bob:secret", "carol:secret", "alice:", "alice", ":secret",
                  "alice:secret\0x"):
        assert exporter.get("/metrics", basic(wrong)).status == 401, wrong
    for malformed in ("Basic", "Basic ====", "Basic !", "Bearer YWxpY2U6c2VjcmV0"):
        assert exporter.get("/metrics", {"Authorization": malformed}).status == 401, malformed
    assert "secret" not in exporter.log()


@pytest.mark.parametrize("prefix", ["$2a$", "$2b$", "$2y$"])
def test_hashes_of_each_tool_and_passwords_of_any_shape_work(secure, curl, prefix):
    passwords = {"a": "x", "b": "xy", "c": "xyz", "d": "with:colon and space", "é": "pässword"}
    exporter = secure({"basic_auth_users": {user: prefix + hashed(password)[4:]
                                            for user, password in passwords.items()}})
    for user, password in passwords.items():
        assert curl(exporter, "--user", f"{user}:{password}", scheme="http") == 200


def test_a_comment_that_ends_in_a_lone_cr_does_not_hide_the_passwords(secure):
    exporter = secure(f"# ours\rbasic_auth_users:\r  alice: {hashed('secret')}\r")
    assert exporter.get("/metrics").status == 401
    assert exporter.get("/metrics", basic("alice:secret")).status == 200


def test_a_changed_password_takes_effect_at_once(secure, web_file):
    exporter = secure(users(alice="old"))
    assert exporter.get("/metrics", basic("alice:old")).status == 200
    replace(web_file, users(alice="new"))
    assert exporter.get("/metrics", basic("alice:old")).status == 401
    assert exporter.get("/metrics", basic("alice:new")).status == 200


@pytest.mark.parametrize("text", ["", "basic_auth_users:\n", "basic_auth_users: [", None])
def test_an_emptied_broken_or_missing_file_keeps_the_door_shut(secure, web_file, text):
    exporter = secure(users(alice="secret"))
    web_file.unlink() if text is None else replace(web_file, text)
    assert exporter.get("/metrics").status == 401
    assert exporter.get("/metrics", basic("alice:secret")).status == 200
    assert len(exporter.log_lines("web configuration refused")) == 1


def test_a_reload_can_drop_passwords(secure, web_file):
    exporter = secure(users(alice="secret"))
    replace(web_file, "")
    assert "reloaded" in exporter.reload()
    assert exporter.get("/metrics").status == 200


def test_a_crowd_with_a_wrong_password_does_not_keep_a_scraper_out(secure):
    exporter = secure({"basic_auth_users": {"alice": hashed("secret", cost=10)}})
    assert exporter.get("/metrics", basic("alice:secret")).status == 200
    with ThreadPoolExecutor(24) as pool:
        crowd = [pool.submit(exporter.get, "/metrics", basic("alice:stale")) for _ in range(48)]
        assert exporter.get("/metrics", basic("alice:secret")).status == 200
    assert {answer.result().status for answer in crowd} == {401, 429}


def test_the_rate_limit_counts_neither_probes_nor_strangers(secure):
    exporter = secure(users(alice="secret") | {"rate_limit": {"interval": "1h", "burst": 2}})
    assert [exporter.get("/metrics").status for _ in range(3)] == [401] * 3
    assert [exporter.get("/metrics", basic("alice:secret")).status for _ in range(3)] == [200, 200, 429]
    assert exporter.get("/healthz").status == 200


def test_configured_headers_are_on_every_answer(secure):
    headers = {"Strict-Transport-Security": "max-age=31536000", "X-Frame-Options": "deny",
               "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'"}
    exporter = secure(users(alice="secret") | {"http_server_config": {"http2": True, "headers": headers}})
    for response in (exporter.get("/metrics"), exporter.get("/metrics", basic("alice:secret"))):
        assert {name: response.headers[name] for name in headers} == headers
