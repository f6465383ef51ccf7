train: runs/data/nyt/train.json
validation: runs/data/nyt/validation.json
output: runs/nyt-prespan
architecture: prespan
card: {language: en, license: other, datasets: [NYT]}
