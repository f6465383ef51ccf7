train: runs/data/scierc/train.json
validation: runs/data/scierc/validation.json
output: runs/scierc-prespan
architecture: prespan
card: {language: en, license: other, datasets: [SciERC]}
