train: runs/data/scierc/train.json
validation: runs/data/scierc/validation.json
output: runs/scierc-prespan-roberta
architecture: prespan
encoder: FacebookAI/roberta-base
card: {language: en, license: other, datasets: [SciERC]}
