"""Programs that only the slow tests need. One that is missing is installed from conda-forge, once."""

import shutil
import subprocess

from stackcorpus.spark.own_files import cached


def program(name, package, proof_of_life="--version"):
    found = shutil.which(name)
    if found and subprocess.run([found, proof_of_life], capture_output=True).returncode == 0:
        return found
    return str(from_conda_forge(name, package) / "bin" / name)


def from_conda_forge(name, package):
    """The folder that the package is installed in."""
    if not ((folder := cached(f"for-tests-{name}")) / "bin").exists():
        assert shutil.which("micromamba"), f"this test needs micromamba to install {package}"
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", package], check=True
        )
    return folder
