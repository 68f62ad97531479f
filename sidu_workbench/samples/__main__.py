"""Make the samples' described models again, after a change to their labels."""

from sidu_workbench.cli import app
from sidu_workbench.samples import samples

for sample in samples().values():
    if sample.encoder:
        labels = [f"--describe={name}: {about}" for name, about in sample.labels.items()]
        place = ["--base", sample.encoder, "--out", sample.model_source, "--replace"]
        app(["train", *labels, *place], prog_name="sidu", standalone_mode=False)
