"""The set-up in docs/deployment.md, taken from that page and run with a real nginx."""

import re
import shutil
import socket
import subprocess
import time

import pytest

from support import ROOT
from support.browser import new_page
from support.review import press, saved
from tremorlens import Project

NGINX = shutil.which("nginx") or shutil.which(ROOT / "build/nginx/usr/sbin/nginx")


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")
def test_sign_in_review_and_export_under_a_prefix(browser, serve, simulated_events, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    public = f"https://127.0.0.1:{port}/tremorlens/"
    server = serve(simulated_events.root, "--url", public)
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        ":8050", f":{server.port}"
    )
    scratch = "".join(
        f"{name}_temp_path {tmp_path};"
        for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} "
        f"http {{ access_log {tmp_path}/log; {scratch} {site.replace('/etc/ssl', str(tmp_path))} }}"
    )
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -out tremorlens.crt"
    command = ["openssl", *certificate.split(), "-keyout", "tremorlens.key"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    secret = Project.open(simulated_events.root).accounts.add("first")
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        try:
            while not (tmp_path / "pid").exists() and nginx.poll() is None:
                time.sleep(0.05)
            page = new_page(browser, ignore_https_errors=True)
            assert page.goto(public).status == 401
            page.problems.clear()
            page.goto(f"{public}sign-in?key={secret}")
            event_id = press(page, "2")
            saved(page)
            page.get_by_role("link", name="Data", exact=True).click()
            with page.expect_download() as download:
                page.get_by_role("button", name="Decision log").click()
            assert f"first,label,{event_id},LP" in download.value.path().read_text()
            assert page.problems == [] and page.context.cookies()[0]["secure"]
            page.context.close()
        finally:
            nginx.terminate()
    assert secret not in (tmp_path / "log").read_text()
