"""Real servers of PostgreSQL, Redis and S3, which tests have to themselves and may break."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import time
from functools import cache
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pytest

IS_WANTED = bool(os.environ.get("FALCON_TEST_LAB"))
only = pytest.mark.skipif(not IS_WANTED, reason="it runs under make test-lab")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    """Debian keeps some out of PATH."""
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    if not (path := shutil.which(name, path=os.pathsep.join(folders))):
        raise RuntimeError(f"{name} is not installed. See docs/development.md.")
    return path


class Service:
    user = None

    def __init__(self):
        self.port, self.folder = free_port(), Path(mkdtemp(prefix="falcon-lab-"))
        self.prepare()
        self.start()
        atexit.register(shutil.rmtree, self.folder)
        atexit.register(self.stop)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(self.line(), cwd=self.folder, user=self.user, **QUIET)
        while not self.answers():
            assert self.process.poll() is None, f"{self.line()} has ended"
            time.sleep(0.05)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Postgres(Service):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def prepare(self):
        shutil.chown(self.folder, self.user or os.geteuid())
        line = [
            program("initdb"),
            ".",
            "--username=falcon",
            "--auth=trust",
            "--encoding=UTF8",
            "-N",
        ]
        subprocess.run(line, cwd=self.folder, user=self.user, check=True, **QUIET)

    def line(self):
        return [program("postgres"), "-D.", f"-p{self.port}", "-h127.0.0.1", "-k.", "-N300"]

    def client(self, name, *arguments):
        line = [program(name), "-h127.0.0.1", f"-p{self.port}", "-Ufalcon", *arguments]
        return subprocess.run(line, **QUIET).returncode == 0

    def answers(self):
        return self.client("pg_isready")

    def stop(self):
        self.process.send_signal(2)  # a fast shutdown, which cuts every connection
        self.process.wait()


class Redis(Service):
    def line(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--databases", "100"]
        return [program("redis-server"), *options, "--save", ""]


class S3(Service):
    def line(self):
        return [sys.executable, "-m", "moto.server", f"--port={self.port}", "--host=127.0.0.1"]

    @property
    def settings(self):
        keys = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "test")
        return keys | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}", "NO_PROXY": "127.0.0.1"}

    def bucket(self, place):
        import boto3

        session = boto3.Session("test", "test", region_name="us-east-1")
        resource = session.resource("s3", endpoint_url=self.settings["AWS_ENDPOINT_URL"])
        return resource.Bucket(place.split("/")[2])

    def names(self, place):
        return [each.key.partition("/")[2] for each in self.bucket(place).objects.all()]


class Lab:
    def __init__(self):
        self.postgres, self.redis, self.s3, self._shares = Postgres(), Redis(), S3(), count()

    def environment(self, s3=True):
        """Of a new and empty share of each."""
        number = next(self._shares)
        assert self.postgres.client("createdb", f"falcon{number}")
        settings = {
            "DATABASE_URL": f"postgres://falcon@127.0.0.1:{self.postgres.port}/falcon{number}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis.port}/{number}",
        }
        if s3:
            self.s3.bucket(place := f"s3://falcon{number}/files").create()
            settings |= self.s3.settings | {"FALCON_STORAGE": place}
        return settings


shared = cache(Lab)
