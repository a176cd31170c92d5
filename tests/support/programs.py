"""Programs that only the slow tests need. One that is missing is installed from conda-forge, once."""

import shutil
import subprocess

from stackcorpus.spark.own_files import cached


def program(name, package, proof_of_life="--version"):
    found = shutil.which(name)
    if found and subprocess.run([found, proof_of_life], capture_output=True).returncode == 0:
        return found
    if not (installed := cached(f"for-tests-{name}") / "bin" / name).exists():
        assert shutil.which("micromamba"), f"this test needs {name} on PATH, or micromamba to install it"
        create = ["micromamba", "create", "-qy", "-p", installed.parents[1], "-c", "conda-forge", package]
        subprocess.run(create, check=True)
    return str(installed)
