"""
Put the model that the `starter` recipe trained into the package: weights in fp16, and no copy of the package's code.

    python benchmarks/bundle.py
"""

import json
import shutil
from pathlib import Path

from safetensors.torch import load_file, save_file

ROOT = Path(__file__).parent.parent
SOURCE, TARGET = Path("runs/starter"), ROOT / "toolkit" / "starter"
CODE_SETTINGS = ("auto_map", "custom_pipelines")


def main() -> None:
    TARGET.mkdir(exist_ok=True)
    # The config still says float32, so that is how they load: few CPUs compute in fp16.
    weights = {name: weight.half() for name, weight in load_file(SOURCE / "model.safetensors").items()}
    save_file(weights, TARGET / "model.safetensors", {"format": "pt"})
    for path in SOURCE.glob("*config.json"):
        settings = {name: value for name, value in json.loads(path.read_bytes()).items() if name not in CODE_SETTINGS}
        (TARGET / path.name).write_text(json.dumps(settings, indent=2) + "\n")
    shutil.copyfile(SOURCE / "tokenizer.json", TARGET / "tokenizer.json")
    shutil.copyfile(ROOT / "model_cards" / "starter.md", TARGET / "README.md")


if __name__ == "__main__":
    main()
