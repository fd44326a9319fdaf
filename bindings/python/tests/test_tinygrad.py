"""These need a checkout of tinygrad, for its mock GPU, in the folder that TINYGRAD names."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif("TINYGRAD" not in os.environ, reason="TINYGRAD is not set")

PROGRAM = """
import wavelift.tinygrad
from tinygrad import Device, Tensor
from tinygrad.engine.worker import get_worker_pool
import operator

assert (Tensor([[1.0, 2], [3, 4]]) @ Tensor([5.0, 6])).tolist() == [17, 39]
in_worker = get_worker_pool().apply(operator.attrgetter("compiler"), [Device["AMD"].renderer])
assert isinstance(in_worker, wavelift.tinygrad.WaveliftCompiler)
"""


@pytest.mark.parametrize("cpu", ["gfx1100", "gfx950"])
def test_one_import_serves_the_device_and_its_workers(cpu):
    settings = {"PYTHONPATH": os.environ["TINYGRAD"], "DEV": f"MOCKKFD+AMD::{cpu}", "PARALLEL": "1"}
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | settings, check=True)
