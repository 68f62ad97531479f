"""Make the samples' described models again, after a change to their labels."""

import subprocess
import sys

from sidu_workbench.samples import samples

for sample in samples().values():
    if sample.encoder:
        labels = [f"--describe={name}: {about}" for name, about in sample.labels.items()]
        place = ["--base", sample.encoder, "--out", sample.model_source, "--replace"]
        subprocess.run(
            [sys.executable, "-m", "sidu_workbench", "train", *labels, *place], check=True
        )
