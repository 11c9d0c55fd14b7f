"""The proxy settings that the project gives out, in the real proxies: Compose's HAProxy, and the manual's nginx."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest
import yaml

from tests.support.operating import own_server
from tests.support.paths import ROOT
from tests.support.postgres import free_port
from tests.support.servers import eventually
from tests.support.table import Table, ok

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())
TLS_PROXY, STRANGER = "127.0.0.2", "127.0.0.3"
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


@contextmanager
def proxy(program, *arguments, url):
    """Runs a proxy until the block ends, and gives a client of it."""
    if not (path := shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip(f"{program} was not found")

    def is_ready():
        assert process.poll() is None
        with suppress(httpx.TransportError):
            return http.get("/readyz").is_success

    with subprocess.Popen([path, *arguments]) as process, client(url) as http:
        try:
            eventually(is_ready)
            yield http
        finally:
            process.kill()


def client(url, address=None):
    return httpx.Client(base_url=url, timeout=60, transport=httpx.HTTPTransport(local_address=address, verify=False))


def guess_code(http, forwarded_for):
    guess = {"code": "000000", "name": "Guesser"}
    return http.post("/v1/join", json=guess, headers={"X-Forwarded-For": forwarded_for}).status_code


def test_the_balancer_passes_on_what_a_named_proxy_says_and_nobody_else_can_forge_an_address(tmp_path):
    trusted = COMPOSE["services"]["node1"]["environment"]["PARLOUR_TRUSTED_PROXIES"]
    balancer = COMPOSE["services"]["balancer"]["networks"]["default"]["ipv4_address"]
    trusted = trusted.replace(balancer, "127.0.0.1").replace("${PARLOUR_TRUSTED_PROXIES:-}", TLS_PROXY)
    with own_server(tmp_path, trusted_proxies=trusted, wrong_codes_per_hour=1) as node:
        address, config = f"127.0.0.1:{free_port()}", COMPOSE["configs"]["balancer"]["content"]
        config = re.sub(r"node\d:8000", node.url.removeprefix("http://"), config).replace(" :8000", f" {address}")
        (tmp_path / "haproxy.cfg").write_text(config.replace("maxconn 8000", "maxconn 100"))
        url = f"http://{address}"
        with (
            proxy("haproxy", "-f", tmp_path / "haproxy.cfg", url=url),
            client(url, TLS_PROXY) as named,
            client(url, STRANGER) as stranger,
        ):
            assert [guess_code(named, each) for each in ("192.0.2.1", "192.0.2.2", "192.0.2.1")] == [404, 404, 429]
            assert [guess_code(stranger, each) for each in ("192.0.2.3", f"192.0.2.4, {TLS_PROXY}")] == [404, 429]
            created = named.post("/v1/sessions", json={"game": "one-word"}, headers={"X-Forwarded-Proto": "https"})
            assert ok(created, 201)["host_url"].startswith("https://")


def test_compose_overrides_no_setting_of_the_env_file_but_the_nodes_address():
    for node in (COMPOSE["services"][name] for name in ("node1", "node2")):
        assert [each["path"] for each in node["env_file"]] == [".env"]
        fixed = {name for name, value in node["environment"].items() if f"${{{name}" not in value}
        assert fixed == {"PARLOUR_HOST", "PARLOUR_PORT", "PGPASSWORD"}


def test_the_manuals_nginx_serves_under_a_sub_path(tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/games"
    (location,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/running/deploying.md").read_text(), re.S)
    with own_server(tmp_path, public_url=url) as node:
        location = location.replace("http://127.0.0.1:8000", node.url)
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, location=location))
        with proxy("nginx", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf", url=url) as http:
            for path in ("/", "/docs"):
                page = http.get(path, follow_redirects=True)
                links = re.findall(r"""(?:src=|href=|url: )["']([^"'#:]+)["']""", page.text)
                assert {http.get(page.url.join(link)).status_code for link in links} == {200}

            document = http.get("/openapi.json")
            assert document.url.join(document.json()["servers"][0]["url"]) == f"{url}/"

            table = Table(SimpleNamespace(http=http), "one-word", 3)
            ticket = ok(table.post("stream-tickets"), 201)
            with http.stream("GET", url + ticket["url"]) as stream:
                assert next(stream.iter_lines()).startswith("data: {")

            too_large = http.post("/v1/sessions", content=b" " * 2**21)
            assert too_large.json()["code"] == "too_large"  # Parlour's own refusal, so nginx let the body through
