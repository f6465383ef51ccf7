train: runs/data/conll04/train.json
validation: runs/data/conll04/validation.json
output: runs/conll04-prespan
architecture: prespan
card: {language: en, license: other, datasets: [CoNLL04]}
