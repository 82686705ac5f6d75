import pytest

from harness.packages import AS_ROOT, Buildah, InstalledExporter, minimal_debian, output, release


@pytest.fixture(scope="session")
def tarball():
    return release("tarball")


@pytest.fixture(scope="session")
def buildah(tmp_path_factory):
    """Has the image localhost/debian."""
    directory = tmp_path_factory.mktemp("buildah")
    buildah = Buildah(directory)
    container = buildah("from", "scratch")
    buildah("add", container, minimal_debian(), "/")
    buildah("commit", "--quiet", "--rm", container, "localhost/debian")
    yield buildah
    output(*AS_ROOT, "rm", "-rf", directory)


@pytest.fixture
def check_main_job(sysfs, tmp_path):
    """check_main_job(COMMAND) serves an adapter with it. It must see tmp_path."""
    def check(command):
        sysfs.add_mlx5("mlx5_0").port().counters(port_rcv_data=1000)
        with InstalledExporter(tmp_path / "exporter", command, *sysfs.flags(),
                               config=sysfs.config()) as exporter:
            assert exporter.scrape().value("rdma_port_receive_bytes_total", device="mlx5_0") == 4000

    tmp_path.chmod(0o755)
    return check
