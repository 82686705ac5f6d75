"""Each way to install gives a daemon that does its main job, away from the checkout."""

import json
import shutil

from harness import ROOT
from harness.packages import AS_ROOT, BUILD_OPTION, output, release

ENABLED = "/etc/systemd/system/multi-user.target.wants/rdma-exporter.service"


def shell(prefix, script):
    """Fails with the first command that does."""
    output(*prefix, "sh", "-exc", script)


def test_from_a_clone(tmp_path, check_main_job):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    output("git", "clone", "--quiet", f"file://{ROOT}", clone)
    output("scripts/build", BUILD_OPTION, cwd=clone)
    output("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    shutil.rmtree(clone)
    check_main_job([prefix / "bin/rdma-exporter"])


def test_the_deb_installs_upgrades_and_purges(buildah, tmp_path, check_main_job):
    deb = release("deb", BUILD_OPTION)
    inside = buildah.prefix(buildah("from", "--pull-never", "localhost/debian"), deb.parent, tmp_path)
    shell(inside, f"""
        apt-get -qq update
        apt-get -qq install --no-install-recommends {deb}
        test -L {ENABLED}
        test ! -e /usr/lib/x86_64-linux-gnu/libibverbs.so.1""")
    check_main_job([*inside, "setpriv", "--reuid=rdma-exporter", "rdma-exporter"])
    shell(inside, f"""
        echo '# mine' >/etc/rdma-exporter/config.yaml
        rm {ENABLED}
        dpkg --install {deb}
        grep -q mine /etc/rdma-exporter/config.yaml
        test ! -L {ENABLED}
        dpkg --purge rdma-exporter
        test -z "$(find /etc /usr /var/lib -name 'rdma-exporter*')" """)


def test_the_image(buildah, tmp_path, check_main_job):
    cache = output("ccache", "--get-config", "cache_dir")
    buildah("build", "--pull-never", "--build-arg=BASE=localhost/debian",
            f"--build-arg=CMAKE_OPTIONS={BUILD_OPTION}", "--tag=localhost/rdma-exporter",
            f"--volume={cache}:/root/.cache/ccache", ROOT)
    output(*AS_ROOT, "chown", "--recursive", f"--reference={cache}", cache)
    config = json.loads(buildah("inspect", "localhost/rdma-exporter"))["OCIv1"]["config"]
    inside = buildah.prefix(buildah("from", "--pull-never", "localhost/rdma-exporter"), tmp_path)
    shell(inside, "test $(id -u) = 59879; test -f /etc/libibverbs.d/mlx5.driver; test ! -e /usr/bin/g++")
    check_main_job([*inside, *config["Entrypoint"]])
