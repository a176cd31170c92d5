"""A real S3 server on loopback."""

import os
from contextlib import contextmanager
from uuid import uuid4

import pytest
from pyarrow import fs

from support.programs import program
from support.services import free_port, service


@contextmanager
def object_store(folder):
    """Yields the URI of a new bucket. The variables that lead to it are set meanwhile."""
    weed = program("weed", "seaweedfs", "version")
    parts = ("master", "volume", "filer", "s3")
    ports = {name: free_port() for part in parts for name in (f"{part}.port", f"{part}.port.grpc")}
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    keys = {"access_key": "sample-access", "secret_key": "sample-secret", "region": "us-east-1"}
    variables = {
        "AWS_ACCESS_KEY_ID": keys["access_key"],
        "AWS_SECRET_ACCESS_KEY": keys["secret_key"],
        "AWS_REGION": keys["region"],
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    server = [weed, "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    server += [
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=20",
    ]
    server += [f"-{name}={port}" for name, port in ports.items()]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        with service(server, folder / "weed.log", ports["s3.port"], os.environ):
            bucket = uuid4().hex
            fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True, **keys).create_dir(bucket)
            yield f"s3://{bucket}"
