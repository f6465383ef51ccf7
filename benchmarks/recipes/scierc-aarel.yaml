train: runs/data/scierc/train.json
validation: runs/data/scierc/validation.json
output: runs/scierc-aarel
architecture: aarel
card: {language: en, license: other, datasets: [SciERC]}
